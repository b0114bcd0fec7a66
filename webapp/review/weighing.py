"""Deciding disputed messages by `aggregate-votes`, with all of a project's votes as evidence."""

from django.db.models import Count, QuerySet

from ml_core.data import votes as library
from ml_core.weak.aggregation import aggregate_votes
from webapp.annotation.models import Action, Annotation, Purpose, Reason, Vote
from webapp.annotation.votes import tallies
from webapp.projects.models import COUNTED, Aggregation, Item, Project

# For each message to relabel: its new label, and the ids of the votes that it rests on.
Changes = dict[int, tuple[str, set[int]]]


def counted_votes(project: Project) -> QuerySet[Vote]:
    counted = project.memberships.filter(COUNTED)
    return Vote.objects.filter(member__in=counted, purpose=Purpose.LABEL)


def overlapping(votes: QuerySet[Vote]) -> QuerySet[Vote]:
    """Return the votes on items that have several. One alone says nothing about its voter."""
    several = votes.values("item").annotate(count=Count("pk")).filter(count__gt=1)
    return votes.filter(item__in=several.values("item"))


def decisions_in(project: Project) -> QuerySet[Annotation, int]:
    """Return the ids of the items that a reviewer has decided."""
    decisions = Annotation.objects.filter(action=Action.DECIDE, item__project=project)
    return decisions.values_list("item", flat=True)


def weigh(project: Project) -> Changes:
    disputes = project.concerns.filter(reason=Reason.DISAGREEMENT)
    current = dict(disputes.values_list("item", "item__label"))
    if not current or project.aggregation == Aggregation.MAJORITY:  # which `settle` has applied
        return {}
    order = project.label_set.names
    rows = list(
        overlapping(counted_votes(project)).values_list("item", "member", "label", "annotation")
    )
    votes = [library.Vote(str(item), str(voter), label) for item, voter, label, _ in rows]
    decided = Item.objects.filter(pk__in=decisions_in(project)).values_list("pk", "label")
    known = {str(item): label for item, label in decided if label in order and item not in current}
    model = aggregate_votes(votes, rule=project.aggregation, order=order, known=known)
    verdicts = model.decide([vote for vote in votes if int(vote.item) in current])
    changes: Changes = {}
    for item, _, _, annotation in rows:
        if item in current and (label := verdicts[str(item)].label) != current[item]:
            changes.setdefault(item, (label, set()))[1].add(annotation)
    return changes


def apply(changes: Changes) -> None:
    """Call this under the project's lock. Votes changed meanwhile await the next refit."""
    for tally in tallies(changes):
        label, annotations = changes[tally.item]
        is_current = annotations == {vote.annotation for vote in tally.votes}
        if is_current and tally.is_disputed and not tally.is_frozen:
            Item.objects.filter(pk=tally.item).update(label=label)


def alarms(project: Project, among: list[int] | None = None) -> dict[int, str]:
    """Return the highest label that anyone gave each disputed message.

    One person who hears a call for help keeps it on the lead's list, until a reviewer decides.
    """
    disputes = project.concerns.filter(reason=Reason.DISAGREEMENT)
    disputes = disputes if among is None else disputes.filter(item__in=among)
    given = counted_votes(project).filter(item__in=disputes.values("item"))
    rank = project.label_set.names.index
    return dict(sorted(given.values_list("item", "label"), key=lambda row: rank(row[1])))
