"""The one Celery task: running a queue's jobs until none is ready."""

import gc
import logging
import os
import pkgutil
import sys
import threading
import time
import warnings

from celery.exceptions import SecurityWarning
from django.db import close_old_connections

from webapp.jobs import attempts, broker, checkpoints, gpus, recovery, turns
from webapp.jobs.models import QUEUES, Kind
from workers.watch import keep_watch

# By name, so that each worker loads only its own libraries.
HANDLERS: dict[str, str] = {
    Kind.IMPORT: "webapp.projects.import_job:run_import",
    Kind.ENCODE: "workers.encode:run_encode",
    Kind.FIT: "workers.fit:run_fit",
    Kind.SCORE: "workers.score:run_score",
    Kind.TRY: "workers.score:run_try",
    Kind.EXPORT: "webapp.datasets.writing:run_export",
    Kind.ERASE: "webapp.projects.erasing:run_erase",
    Kind.RECOUNT: "workers.recount:run_recount",
    Kind.PARSE: "workers.parse:run_parse",
    Kind.CURVE: "workers.slow_parsing:run_curve",
    Kind.TUNE: "workers.slow_parsing:run_tune",
    Kind.RUN: "workers.methods:run_method",
}
_OFTEN_IDLE = ("parse", "slow")  # these load torch when their first job comes

logger = logging.getLogger(__name__)


def handle(attempt: attempts.Attempt) -> None:
    pkgutil.resolve_name(HANDLERS[attempt.job.kind])(attempt)


def run_next(queue: str, worker: str) -> bool:
    """Return False if no job is ready."""
    on_a_gpu = recovery.live_workers().filter(name__startswith=gpus.prefix("slow"))
    if queue == "slow" and not worker.startswith(gpus.prefix("slow")) and on_a_gpu.exists():
        return False  # even after waiting its turn there, the job will be done sooner
    return any(attempts.run(job.pk, worker, handle) for job in turns.ready_in(queue)[:20])


def _free_memory(queue: str) -> None:
    if queue == "slow":
        os._exit(0)  # nothing else gives all of a GPU back. The supervisor starts another.
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.empty_cache()


def _clear_up_after_the_last() -> None:
    """It may have been stopped by force."""
    try:
        checkpoints.clear_finished()
    except Exception:
        logger.exception("Old checkpoints could not be removed")


def work(queue: str, name: str) -> None:
    threading.Thread(target=keep_watch, args=[queue, name], daemon=True).start()
    for kind, path in HANDLERS.items():
        if QUEUES[kind] == queue and queue not in _OFTEN_IDLE:
            pkgutil.resolve_name(path)
    gc.freeze()  # or each collection during a large import walks all the loaded libraries
    busy = threading.Lock()

    # Messages are acknowledged on arrival. If this process dies, the job's row brings it back.
    @broker.app.task(name=broker.RUN_JOBS)
    def run_jobs() -> None:
        with busy:
            try:
                while run_next(queue, name):
                    close_old_connections()
                    _free_memory(queue)
            except Exception:
                logger.exception("Jobs could not be run")
            close_old_connections()

    def look_unasked() -> None:
        if queue == "slow":
            _clear_up_after_the_last()
        while True:
            run_jobs.run()
            time.sleep(recovery.HEARTBEAT.total_seconds())

    threading.Thread(target=look_unasked, daemon=True).start()
    # Celery warns root about pickled messages. Ours are JSON, and empty.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Solo, because a child forked after torch has run hangs, and CUDA refuses forks.
    broker.app.Worker(
        hostname=name,
        queues=[queue],
        pool="solo",
        quiet=True,
        loglevel="ERROR",
        without_heartbeat=True,
    ).start()
