"""The Celery app as the web process knows it: able to send, and with no tasks of its own."""

import logging
import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings
from kombu.transport.sqlalchemy import Transport

RUN_JOB = "dragoman.run_job"

logger = logging.getLogger(__name__)

# The transport hands its options to SQLAlchemy, which refuses this one.
Transport.polling_interval = 0.1

app = Celery("dragoman", broker=settings.CELERY_BROKER_URL, fixups=[])
app.conf.update(
    broker_transport_options={"connect_args": {"timeout": 10}},
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)


def send(job_id: int, queue: str) -> None:
    try:
        app.send_task(RUN_JOB, [job_id], queue=queue)
    except Exception:
        # The job is safe in its row and the sweeper sends it again, so the caller goes on.
        logger.exception("Job %s could not be sent", job_id)


def prepare() -> None:
    """Start with an empty broker, and make its tables before the workers race to."""
    for leftover in settings.DATA_DIR.glob("broker.sqlite3*"):
        leftover.unlink()
    with _connect() as database:
        database.execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        connection.default_channel.queue_declare(app.conf.task_default_queue)


def prune() -> None:
    """Delete delivered messages, which the transport would keep for ever."""
    with _connect() as database:
        database.execute("DELETE FROM kombu_message WHERE NOT visible")


def _connect() -> closing[sqlite3.Connection]:
    path = settings.DATA_DIR / "broker.sqlite3"
    return closing(sqlite3.connect(path, timeout=10, isolation_level=None))
