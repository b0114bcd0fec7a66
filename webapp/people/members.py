"""What a lead can do to a membership, and what they see of each."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from django.db import transaction

from webapp.annotation.models import Purpose, Vote
from webapp.jobs.live import publish
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Admission, Membership, Role


@dataclass(frozen=True)
class Record:
    member: Membership
    labels: int
    seconds: float | None  # the median for an answer, so that a break does not count


def records(members: list[Membership]) -> list[Record]:
    times = defaultdict(list)
    given = Vote.objects.filter(member__in=members).exclude(purpose=Purpose.PRACTICE)
    for member_id, milliseconds in given.values_list("member", "milliseconds").iterator():
        times[member_id].append(milliseconds)
    return [Record(member, len(times[member.pk]), _pace(times[member.pk])) for member in members]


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
