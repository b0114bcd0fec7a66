"""Keeping worker processes alive: one for each queue, and for `slow` one for each GPU."""

import logging
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import DatabaseError, InterfaceError, close_old_connections

from webapp.jobs import gpus, recovery
from webapp.jobs.models import Job, Worker

_SECONDS_BETWEEN_STARTS = 5

logger = logging.getLogger(__name__)


@contextmanager
def _if_the_database_answers() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, InterfaceError):
        logger.exception("The database was not told of a worker. The sweeper will see to it")
    finally:
        close_old_connections()


class _WorkerProcess:
    def __init__(self, queue: str, gpu: str, is_expected: bool = True) -> None:
        self.queue, self.gpu, self.is_given_up = queue, gpu, False
        self.started_at = time.monotonic()
        role = gpus.prefix(queue) + gpu.removeprefix("GPU-")[:8] if gpu else queue
        self.name = f"{role}-{secrets.token_hex(4)}@{socket.gethostname()}"
        self.process = subprocess.Popen(
            # -P keeps a folder named `workers` in the current directory from being imported.
            [sys.executable, "-P", "-m", "workers", queue, self.name],
            env=os.environ | ({"CUDA_VISIBLE_DEVICES": gpu} if gpu else {}),
            stdin=subprocess.PIPE,  # the worker exits when this closes, however we end
            # Ctrl-C is ours to handle. In a new session, Linux would ignore `nice`.
            process_group=0,
        )
        if is_expected:  # one that is starting is not missing, unless the last one crashed
            with _if_the_database_answers():
                recovery.beat(self.name, queue)

    def give_up(self, death: str | None = None) -> None:
        if self.is_given_up:
            return
        self.is_given_up = True
        self.process.communicate()
        with _if_the_database_answers():
            Worker.objects.filter(name=self.name).delete()
            recovery.recover(Job.objects.filter(worker=self.name), death)


@contextmanager
def supervised_workers(queues: Iterable[str]) -> Iterator[None]:
    workers = [_WorkerProcess(queue, gpu) for queue, gpu in gpus.placements(queues)]
    stopping = threading.Event()
    watcher = threading.Thread(target=_watch, args=[workers, stopping], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for worker in workers:
            worker.process.kill()  # jobs survive a kill at any moment, so none is waited for
        for worker in workers:
            worker.give_up()


def _watch(workers: list[_WorkerProcess], stopping: threading.Event) -> None:
    while not stopping.wait(0.5):
        for position, worker in enumerate(workers):
            if (code := worker.process.poll()) is None:
                continue
            if code and not worker.is_given_up:  # with 0 it has only made way for a fresh one
                killed = "was killed, perhaps for lack of memory"
                death = killed if code < 0 else f"exited with {code}"
                logger.warning("The %s worker %s. Starting another.", worker.queue, death)
                worker.give_up(death)
            if not code or time.monotonic() - worker.started_at >= _SECONDS_BETWEEN_STARTS:
                workers[position] = _WorkerProcess(worker.queue, worker.gpu, code <= 0)
                worker.give_up()
