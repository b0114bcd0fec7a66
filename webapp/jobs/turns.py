"""Which job runs next. Projects take turns, however many jobs each has asked for."""

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Now

from webapp.jobs.models import QUEUES, Job, State, Turn, kinds_in


def ready_in(queue: str) -> QuerySet[Job]:
    """Return the jobs that could start now, those of the project served longest ago first."""
    running = Job.objects.filter(
        project=OuterRef("project"), kind=OuterRef("kind"), state=State.RUNNING
    )
    last_turn = Turn.objects.filter(project=OuterRef("project"), queue=queue).values("taken_at")
    waiting = Job.objects.filter(~Exists(running), state=State.WAITING, kind__in=kinds_in(queue))
    return waiting.alias(served=Subquery(last_turn)).order_by(
        F("served").asc(nulls_first=True), "pk"
    )


def note_taken(job: Job) -> None:
    turn = {"project_id": job.project_id, "queue": QUEUES[job.kind]}
    if not Turn.objects.filter(**turn).update(taken_at=Now()):
        Turn.objects.bulk_create([Turn(**turn, taken_at=Now())], ignore_conflicts=True)
