"""From a message's annotations to its one label: a reviewer's, the informants', or a file's."""

from collections.abc import Collection, Iterable

from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce

from ml_core.data.labels import is_urgent, majority
from webapp.annotation.models import Action, Annotation, Vote
from webapp.annotation.votes import follow_up, tallies
from webapp.config import sql
from webapp.projects.models import ASKED, Item, Project, Use


def settle(project: Project, item_ids: Collection[int]) -> None:
    """Where votes differ the majority stands, until the next refit has weighed them."""
    unvoted = []
    for tally in tallies(item_ids):
        if tally.decision:
            _give(tally.item, Annotation.objects.get(pk=tally.decision).label)
        elif tally.votes and not tally.is_frozen:
            _give(tally.item, majority(tally.labels, project.label_set.names))
        elif not tally.is_frozen:
            unvoted.append(tally.item)
        follow_up(project, tally)
    if unvoted:
        items = Item.objects.filter(pk__in=unvoted)
        items.update(is_informants_label=False)
        label_from_files(items)


def _give(item: int, label: str) -> None:
    sql.execute(
        """UPDATE projects_item SET label = %(label)s, is_informants_label = true
           WHERE id = %(item)s AND NOT (label = %(label)s AND is_informants_label)""",
        label=label,
        item=item,
    )


def label_from_files(items: QuerySet[Item]) -> None:
    """Give each item its file's label, or a copy's, unless it is an informant's or a question."""
    given = Annotation.objects.filter(action=Action.LABEL, upload__imported_at__isnull=False)
    labels = given.order_by("-pk").values("label")
    own = labels.filter(item=OuterRef("pk"))
    of_copies = labels.filter(
        item__project=OuterRef("project"),
        item__fingerprint=OuterRef("fingerprint"),
        item__use=Use.COPY,
    )
    latest = Coalesce(Subquery(own[:1]), Subquery(of_copies[:1]), Value(""))
    items.filter(is_informants_label=False, question=None).update(label=latest)


def grades(project: Project, answers: QuerySet[Vote]) -> Iterable[float]:
    """Urgency is right if it is on the right side of urgent: careful people differ by a level."""
    side = is_urgent if project.label_set.is_urgency else str
    return [
        side(given) == side(right) for given, right in answers.values_list("label", "item__label")
    ]


def labelled_count(project: Project) -> int:
    return project.items.filter(use__in=ASKED, label__gt="").count()


def labels_in_use(project: Project) -> set[str]:
    """An outvoted label is in use too, since it may yet win."""
    labelled = Item.objects.filter(project=project, use__in=Use.values, label__gt="")
    votes = Vote.objects.filter(member__project=project)
    return {
        label
        for rows in (labelled, votes)
        for label in rows.values_list("label", flat=True).distinct()
    }
