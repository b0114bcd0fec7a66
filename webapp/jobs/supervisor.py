"""Keeping one worker process alive for each queue, for as long as the site runs."""

import logging
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import close_old_connections

from webapp.jobs import broker, recovery
from webapp.jobs.models import QUEUES, Job, Worker
from webapp.jobs.requests import send_again

_SECONDS_BETWEEN_STARTS = 5

logger = logging.getLogger(__name__)


class _WorkerProcess:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        self.started_at = time.monotonic()
        self.name = f"{queue}-{time.time_ns()}@{socket.gethostname()}"
        self.process = subprocess.Popen(
            # -P keeps a folder named `workers` in the current directory from being imported.
            [sys.executable, "-P", "-m", "workers", queue, self.name],
            stdin=subprocess.PIPE,  # the worker exits when this closes, however we end
            # Ctrl-C is ours to handle. In a new session, Linux would ignore `nice`.
            process_group=0,
        )

    def stop(self, death: str | None = None) -> None:
        # Jobs survive a kill at any moment, so there is nothing to wait for.
        self.process.kill()
        self.process.communicate()
        Worker.objects.filter(name=self.name).delete()
        recovery.recover(Job.objects.filter(worker=self.name), death)


@contextmanager
def supervised_workers() -> Iterator[None]:
    broker.prepare()
    send_again(Job.objects.all())
    workers = [_WorkerProcess(queue) for queue in sorted(set(QUEUES.values()))]
    for worker in workers:
        recovery.beat(worker.name, worker.queue)  # one that is starting is not missing
    stopping = threading.Event()
    watcher = threading.Thread(target=_watch, args=[workers, stopping], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for worker in workers:
            worker.stop()


def _watch(workers: list[_WorkerProcess], stopping: threading.Event) -> None:
    while not stopping.wait(1):
        for position, worker in enumerate(workers):
            code = worker.process.poll()
            if code is None or time.monotonic() - worker.started_at < _SECONDS_BETWEEN_STARTS:
                continue
            death = "was killed, perhaps for lack of memory" if code < 0 else f"exited with {code}"
            logger.warning("The %s worker %s. Starting another.", worker.queue, death)
            try:
                worker.stop(death)
            except Exception:
                logger.exception("Its jobs are left to the sweeper")
            close_old_connections()
            workers[position] = _WorkerProcess(worker.queue)
