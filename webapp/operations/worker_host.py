"""`dragoman worker`: some queues' workers on this machine, started and stopped together."""

import logging
import signal
import threading
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from ml_core.errors import InputError
from webapp.jobs.models import QUEUE_NAMES
from webapp.jobs.supervisor import supervised_workers
from webapp.operations import readiness
from webapp.operations.upgrading import is_behind, refuse_newer

logger = logging.getLogger(__name__)


def run_workers(queues: list[str]) -> None:
    if unknown := set(queues) - set(QUEUE_NAMES):
        raise InputError(f"there is no queue {min(unknown)}. Choose from {','.join(QUEUE_NAMES)}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        readiness.wait_while(_trouble_joining)
        connection.close()
        with supervised_workers(queues or QUEUE_NAMES):
            logger.info("Workers are running for %s", ",".join(queues or QUEUE_NAMES))
            threading.Event().wait()


def _trouble_joining() -> str:
    """A worker changes nothing until a web process has prepared the way."""
    if cause := readiness.trouble_connecting():
        return cause
    executor = MigrationExecutor(connection)
    refuse_newer(set(executor.loader.applied_migrations), executor, "the database")
    if is_behind(executor):
        return "the database is not up to date. Start `dragoman web` of this version first."
    try:
        if default_storage.exists(readiness.mark()):
            return ""
    except Exception as error:
        return f"the stored files cannot be read: {error}"
    return (
        "this machine does not see the web server's files. Give both the same --data-dir, or the "
        "same STORAGE_URL and DRAGOMAN_SECRET_KEY."
    )
