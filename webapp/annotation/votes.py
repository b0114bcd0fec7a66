"""Who has said what about an item, and what that calls for: another opinion, or a reviewer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ml_core.data.labels import is_urgent
from webapp.annotation.models import (
    Action,
    Concern,
    Lease,
    Purpose,
    Question,
    Reason,
    SecondOpinion,
    Vote,
)
from webapp.config import sql
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Membership, Overlap, Project

_MOST_DOUBTS = 200
_TALLIES = """SELECT item.id, item.row_key, item.label,
      (SELECT MAX(id) FROM annotation_annotation WHERE item_id = item.id AND action = 'decide'
         AND NOT EXISTS (SELECT 1 FROM projects_membership
           WHERE project_id = item.project_id AND user_id = author_id AND is_left_out)),
      EXISTS (SELECT 1 FROM annotation_question WHERE item_id = item.id),
      EXISTS (SELECT 1 FROM annotation_secondopinion WHERE item_id = item.id),
      EXISTS (SELECT 1 FROM annotation_concern WHERE item_id = item.id AND reason = 'model'),
      (SELECT is_grave FROM annotation_concern WHERE item_id = item.id AND reason = 'disagreement'),
      NOT (voter.is_left_out OR voter.is_failing), vote.label, vote.annotation_id, voter.check_score
    FROM projects_item item
    LEFT JOIN annotation_vote vote ON vote.item_id = item.id AND vote.purpose = 'label'
    LEFT JOIN projects_membership voter ON voter.id = vote.member_id
    WHERE item.id {} ORDER BY vote.id"""


class Counted(NamedTuple):
    label: str
    annotation: int
    check_score: float  # of its voter


@dataclass
class Tally:
    item: int
    row_key: int
    label: str  # as it stands
    decision: int | None  # the id of a reviewer's latest
    is_question: bool
    is_asked_again: bool
    is_doubted: bool
    dispute_is_grave: bool | None  # None while no dispute is on record
    votes: list[Counted] = field(default_factory=list)  # the earliest voter first

    @property
    def labels(self) -> list[str]:
        return [vote.label for vote in self.votes]

    @property
    def is_frozen(self) -> bool:
        """People are marked against a question's answer, so no vote may move it."""
        return self.is_question and not self.decision

    @property
    def is_disputed(self) -> bool:
        return len(set(self.labels)) > 1 and not self.decision


def tallies(item_ids: Collection[int]) -> list[Tally]:
    if len(item_ids) == 1:  # as for every label: one wording, which the database keeps compiled
        rows = sql.select(_TALLIES.format("= %(item)s"), item=min(item_ids))
    else:
        rows = sql.select(_TALLIES.format(f"IN {sql.integer_list(item_ids)}"))
    found: dict[int, Tally] = {}
    for *state, is_counted, label, annotation, check_score in rows:
        tally = found.setdefault(state[0], Tally(*state))
        if is_counted:
            tally.votes.append(Counted(label, annotation, check_score))
    return list(found.values())


def cast(member: Membership, item: int, annotation: int, label: str) -> str:
    """Make this the member's vote, and return its purpose. A correction keeps the first one's."""
    ((purpose,),) = sql.select(
        """INSERT INTO annotation_vote (item_id, member_id, annotation_id, label, purpose)
           VALUES (%(item)s, %(member)s, %(annotation)s, %(label)s, COALESCE(
             (SELECT purpose FROM annotation_question WHERE item_id = %(item)s), 'label'))
           ON CONFLICT (item_id, member_id)
             DO UPDATE SET annotation_id = excluded.annotation_id, label = excluded.label
           RETURNING purpose""",
        item=item,
        member=member.pk,
        annotation=annotation,
        label=label,
    )
    return purpose


def retire_question(item: int) -> None:
    """Its answers were never votes. They go, so that their authors can be asked in earnest."""
    Question.objects.filter(item=item).delete()
    Vote.objects.filter(item=item).exclude(purpose=Purpose.LABEL).delete()
    Lease.objects.filter(item=item, sharer__gt=0).delete()


def vote_count(member: Membership) -> int:
    """Hidden checks count, or the number would give them away."""
    return member.votes.exclude(purpose=Purpose.PRACTICE).count()


def decided(project: Project, item: int) -> None:
    """A reviewer has spoken. If the item is a check, people are marked against the new answer."""
    Concern.objects.filter(item=item).delete()
    if project.questions.filter(item=item).exists():
        request_job(project.pk, Kind.RECOUNT)


def follow_up(project: Project, tally: Tally, needs_replacing: bool = False) -> None:
    """Ask for another opinion, and tell the reviewers, or stop doing so."""
    place = {"project_id": project.pk, "item_id": tally.item}
    is_wanted = needs_replacing or _wants_another(project, tally)
    if is_wanted and not tally.is_asked_again:
        sql.add(SecondOpinion, **place)
    elif tally.is_asked_again and not is_wanted:
        sql.execute("DELETE FROM annotation_secondopinion WHERE item_id = %(item_id)s", **place)

    is_grave = len(set(map(is_urgent, tally.labels))) > 1 if tally.is_disputed else None
    if is_grave != tally.dispute_is_grave:
        if tally.dispute_is_grave is not None:
            Concern.objects.filter(item=tally.item, reason=Reason.DISAGREEMENT).delete()
        if is_grave is not None:
            sql.add(Concern, **place, reason=Reason.DISAGREEMENT.value, is_grave=is_grave)


def _wants_another(project: Project, tally: Tally) -> bool:
    if tally.decision or tally.is_question or not 0 < len(tally.votes) < project.labels_wanted:
        return False
    if project.overlap == Overlap.DISPUTED:
        return tally.is_disputed or (tally.is_doubted and len(tally.votes) == 1)
    return project.overlap == Overlap.ALL or tally.row_key % 100 < project.overlap_percent


def replace_doubts(project: Project, doubts: Mapping[int, bool]) -> None:
    """Record the labels that the model doubts, the worst first, and whether each doubt is grave.

    Its doubt is no news once a reviewer or a second person has looked. Call this under the lock.
    """
    earlier = project.concerns.filter(reason=Reason.MODEL)
    before = set(earlier.values_list("item", flat=True))
    found = {tally.item: tally for tally in tallies(before.union(doubts))}
    settled = project.items.filter(pk__in=doubts, annotations__action=Action.DISMISS)
    dismissed = set(settled.values_list("pk", flat=True))
    standing = [
        tally.item
        for tally in map(found.__getitem__, doubts)
        if tally.label and len(tally.votes) < 2
        if not (tally.decision or tally.is_question or tally.item in dismissed)
    ][:_MOST_DOUBTS]
    earlier.exclude(item__in=standing).delete()
    Concern.objects.bulk_create(
        Concern(project=project, item_id=item, reason=Reason.MODEL, is_grave=doubts[item])
        for item in standing
        if item not in before
    )
    for item in before.symmetric_difference(standing):
        found[item].is_doubted = item not in before
        if found[item].votes:
            follow_up(project, found[item])
