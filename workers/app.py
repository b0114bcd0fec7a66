"""The one Celery task, and the heartbeat that runs beside it."""

import gc
import logging
import pkgutil
import threading
import time
import warnings

from celery.exceptions import SecurityWarning
from django.db import close_old_connections

from webapp.jobs import attempts, broker, recovery
from webapp.jobs.models import QUEUES, Kind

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


def work(queue: str, name: str) -> None:
    threading.Thread(target=_keep_watch, args=[queue, name], daemon=True).start()
    for kind, path in HANDLERS.items():
        if QUEUES[kind] == queue and queue not in _OFTEN_IDLE:
            pkgutil.resolve_name(path)
    gc.freeze()  # or each collection during a large import walks all the loaded libraries

    # Messages are acknowledged on arrival. If this process dies, the job's row brings it back.
    @broker.app.task(name=broker.RUN_JOB)
    def run_job(job_id: int) -> None:
        close_old_connections()
        attempts.run(job_id, name, handle)

    # Celery warns root about pickled messages. Ours are JSON, and hold one number.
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


def _keep_watch(queue: str, name: str) -> None:
    while True:
        try:
            recovery.beat(name, queue)
            recovery.sweep()
        except Exception:
            logger.exception("The heartbeat failed")
        close_old_connections()
        time.sleep(recovery.HEARTBEAT.total_seconds())
