"""How each queue stands, for the page of workers and for the metrics."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import DurationField, ExpressionWrapper, F
from django.db.models.functions import Now

from webapp.jobs.models import QUEUE_NAMES, QUEUES, Job, Kind, State, Worker, kinds_in
from webapp.jobs.recovery import live_workers


@dataclass(frozen=True)
class Queue:
    name: str
    workers: list[Worker]
    running: Sequence[Job]
    waiting: Sequence[Job]
    failed: Sequence[Job]
    longest_wait: float  # in seconds

    @property
    def busy(self) -> set[str]:
        return {job.worker for job in self.running}

    @property
    def purposes(self) -> list[str]:
        return [Kind(kind).label.lower() for kind in kinds_in(self.name)]


def standing() -> list[Queue]:
    age = ExpressionWrapper(Now() - F("touched_at"), DurationField())
    jobs = list(Job.objects.select_related("project").annotate(age=age).order_by("pk"))
    workers, queues = list(live_workers().order_by("name")), []
    for name in QUEUE_NAMES:
        running, waiting, failed = (
            [job for job in jobs if QUEUES[job.kind] == name and job.state == state]
            for state in (State.RUNNING, State.WAITING, State.FAILED)
        )
        wait = max((job.age.total_seconds() for job in waiting), default=0)
        serving = [worker for worker in workers if worker.queue == name]
        queues.append(Queue(name, serving, running, waiting, failed, wait))
    return queues
