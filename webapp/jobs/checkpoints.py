"""Where a long job keeps what another worker would need to go on with it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from pathlib import Path
from time import monotonic, time_ns

from django.conf import settings
from django.db.models.functions import Now

from ml_core import artifacts
from webapp.config import storage
from webapp.jobs import recovery, turns
from webapp.jobs.attempts import Attempt, SupersededError
from webapp.jobs.models import QUEUES, Job, State

HOME = "checkpoints"
_CHECKPOINTS_A_TURN = 3


class JobKeeper:
    """Keeps a job's checkpoints. After a few, it lets another project's job have the worker."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt, self._home = attempt, f"{HOME}/{attempt.job.pk}"
        self._saved_at, self._saves = monotonic(), 0

    def is_due(self) -> bool:
        return monotonic() - self._saved_at >= settings.CHECKPOINT_SECONDS

    @contextmanager
    def new_folder(self, training: int) -> Iterator[Path]:
        earlier = self._names(training)
        name = f"{self._attempt.job.attempt:06}-{time_ns():020}"
        with storage.new_folder(f"{self._home}/{training}/{name}") as path:
            yield path
        with self._attempt.saving(deaths=0):  # it gets on, so it is not what kills its workers
            pass
        for folder in earlier:
            storage.delete_folder(folder)
        self._saved_at, self._saves = monotonic(), self._saves + 1
        if self._saves >= _CHECKPOINTS_A_TURN and self._keeps_others_waiting():
            recovery.recover(self._attempt.row, death=None)
            raise SupersededError

    def folders(self, training: int) -> Iterator[AbstractContextManager[Path]]:
        return map(storage.fetched_folder, self._names(training))

    def _names(self, training: int) -> list[str]:
        names, _ = storage.listing(home := f"{self._home}/{training}")
        return [f"{home}/{name}" for name in sorted(names, reverse=True)]

    def _keeps_others_waiting(self) -> bool:
        job = self._attempt.job
        # An idle worker would have taken it by then.
        long_ago = Now() - timedelta(seconds=min(settings.CHECKPOINT_SECONDS, 30))
        others = turns.ready_in(QUEUES[job.kind]).exclude(project=job.project_id)
        return others.filter(touched_at__lt=long_ago).exists()

    @contextmanager
    def inputs(self, write: Callable[[Path], None]) -> Iterator[Path]:
        """Yield a folder as `write` first filled it, since labelling goes on between attempts."""
        name = f"{self._home}/inputs"
        with storage.fetched_folder(name) as folder:
            if artifacts.is_whole(folder):
                yield folder
                return
        storage.delete_folder(self._home)  # with whatever was learned from other inputs
        manifest = artifacts.Manifest(method="inputs")
        with storage.new_folder(name) as path, artifacts.writing(path, manifest) as draft:
            write(draft)
        with storage.fetched_folder(name) as folder:
            yield folder


def clear_finished() -> None:
    """Remove those of jobs that have ended in any way. They may hold a project's texts."""
    names, _ = storage.listing(HOME)
    alive = Job.objects.exclude(state=State.FAILED).values_list("pk", flat=True)
    for name in set(names) - set(map(str, alive)) if names else ():
        storage.delete_folder(f"{HOME}/{name}")
