"""From an item's annotations to its one current label."""

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce

from webapp.annotation.models import Action, Annotation
from webapp.projects.models import ASKED, Item, Project, Use


def standing(action: Action) -> QuerySet[Annotation]:
    """Return the annotations of one kind that have not been undone."""
    return Annotation.objects.filter(action=action, undone_by=None)


def settle_labels(items: QuerySet[Item]) -> None:
    """Give each item its latest informant's label, else its file's, else one of its copies'."""
    labels = standing(Action.LABEL).order_by("-pk").values("label")
    informants = labels.filter(item=OuterRef("pk"), upload=None)
    from_files = labels.filter(item=OuterRef("pk"), upload__imported_at__isnull=False)
    from_copies = labels.filter(
        item__project=OuterRef("project"),
        item__fingerprint=OuterRef("fingerprint"),
        item__use=Use.COPY,
        upload__imported_at__isnull=False,
    )
    latest = [Subquery(found[:1]) for found in (informants, from_files, from_copies)]
    items.update(label=Coalesce(*latest, Value("")), is_informants_label=Exists(informants))


def labelled_count(project: Project) -> int:
    return project.items.filter(use__in=ASKED, label__gt="").count()


def labels_in_use(project: Project) -> set[str]:
    labelled = Item.objects.filter(project=project, use__in=Use.values, label__gt="")
    return set(labelled.values_list("label", flat=True).distinct())


def label_counts(project: Project) -> dict[int, int]:
    """Return how many messages each informant has labelled, by user id."""
    given = standing(Action.LABEL).filter(item__project=project, author__isnull=False)
    return dict(given.values_list("author").annotate(Count("item", distinct=True)))
