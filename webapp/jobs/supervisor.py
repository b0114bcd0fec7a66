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
    def __init__(self, queue: str, gpu: str) -> None:
        self.queue, self.gpu = queue, gpu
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
        with _if_the_database_answers():
            recovery.beat(self.name, queue)  # one that is starting is not missing

    def give_up(self, death: str | None = None) -> None:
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
            code, death = worker.process.poll(), None
            is_young = time.monotonic() - worker.started_at < _SECONDS_BETWEEN_STARTS
            if code is None or (code and is_young):
                continue
            if code:  # with 0 it has only made way for a fresh one
                killed = "was killed, perhaps for lack of memory"
                death = killed if code < 0 else f"exited with {code}"
                logger.warning("The %s worker %s. Starting another.", worker.queue, death)
            workers[position] = _WorkerProcess(worker.queue, worker.gpu)
            worker.give_up(death)
