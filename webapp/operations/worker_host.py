"""`dragoman worker`: some queues' workers on this machine, started and stopped together."""

import logging
import signal
import threading
from contextlib import suppress

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from ml_core.errors import InputError
from webapp.jobs.models import QUEUE_NAMES
from webapp.jobs.supervisor import supervised_workers
from webapp.operations import belonging, readiness
from webapp.operations.upgrading import is_behind, refuse_newer

logger = logging.getLogger(__name__)


def run_workers(queues: list[str]) -> None:
    if unknown := set(queues) - set(QUEUE_NAMES):
        raise InputError(f"there is no queue {min(unknown)}. Choose from {','.join(QUEUE_NAMES)}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        readiness.wait_until(_check_the_way)
        connection.close()
        with supervised_workers(queues or QUEUE_NAMES):
            logger.info("Workers are running for %s", ",".join(queues or QUEUE_NAMES))
            threading.Event().wait()


def _check_the_way() -> None:
    """A worker changes nothing until a web process has prepared the way."""
    readiness.check_database()
    executor = MigrationExecutor(connection)
    refuse_newer(set(executor.loader.applied_migrations), executor, "the database")
    if is_behind(executor) or not belonging.is_marked():
        raise InputError("the database is not ready. Start `dragoman web` of this version first.")
    belonging.refuse_strangers()
