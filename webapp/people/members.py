"""What a lead can do to a membership, and what they see of each."""

from dataclasses import dataclass
from statistics import median

from django.db import transaction

from webapp.annotation.models import Action, Annotation, Purpose
from webapp.jobs.live import publish
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Admission, Membership, Role


@dataclass(frozen=True)
class Record:
    member: Membership
    labels: int
    parts: int  # of trees, as from quick mode
    seconds: float | None  # the median for an answer, so that a break does not count


def records(members: list[Membership]) -> list[Record]:
    return list(map(_record, members))


def _record(member: Membership) -> Record:
    votes = member.votes.exclude(purpose=Purpose.PRACTICE)
    whole = list(votes.values_list("annotation__milliseconds", flat=True))
    parts = {}
    if member.project.is_treebank:
        saves = Annotation.objects.filter(author=member.user_id, action=Action.SAVE)
        unfinished = saves.filter(item__project=member.project).exclude(
            item__in=votes.values("item")
        )
        parts = dict(unfinished.values_list("item", "milliseconds"))
    usual = max(whole, list(parts.values()), key=len)
    return Record(member, len(whole), len(parts), _pace(usual))


def _pace(times: list[int | None]) -> float | None:
    timed = [time for time in times if time is not None]
    return median(timed) / 1000 if timed else None


@transaction.atomic
def change(member: Membership, **fields: object) -> bool:
    """Return False, and change nothing, if that would leave the project with no lead."""
    project = member.project
    project.lock()
    row = project.memberships.filter(pk=member.pk)
    leads = project.memberships.filter(role=Role.LEAD, admission=Admission.ADMITTED)
    before, lead_count = row.get(), leads.count()
    row.update(**fields)
    after = row.get()
    if not leads.exists():
        transaction.set_rollback(True)
        return False
    if leads.count() < lead_count:
        project.invitations.all().delete()  # a former lead knows every link
    if after.admission == Admission.REMOVED:
        after.leases.all().delete()
    if (before.is_left_out, before.role) != (after.is_left_out, after.role):
        request_job(project.pk, Kind.RECOUNT, member.pk)
    publish(project.pk)
    return True
