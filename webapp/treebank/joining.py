"""The sentences beside a tree, which an edit may join to it."""

from django.db.models import Q

from webapp.projects.models import Item, Project
from webapp.treebank.models import Tree, TreeState
from webapp.treebank.storing import trees_of


def not_joined_away(project: Project, label: str = "label") -> Q:
    """`label` is the path to the item's. Messages may have a label of their own by that name."""
    return ~Q((label, TreeState.MERGED)) if project.is_treebank else Q()


def neighbours(tree: Tree) -> tuple[Tree | None, Tree | None]:
    """Return the sentences before and after this one in its file."""
    items = Item.objects.filter(not_joined_away(tree.project), upload=tree.item.upload_id)
    before, after = (
        trees_of(tree.project).filter(pk=side.values("pk")[:1]).first()
        for side in (
            items.filter(pk__lt=tree.pk).order_by("-pk"),
            items.filter(pk__gt=tree.pk).order_by("pk"),
        )
    )
    return before, after
