"""The Celery app as the web process knows it: able to send, and with no tasks of its own."""

import logging

from celery import Celery
from django.conf import settings

RUN_JOB = "dragoman.run_job"

logger = logging.getLogger(__name__)

app = Celery("dragoman", fixups=[])
app.conf.update(
    broker_transport="webapp.jobs.sqlite_transport:Transport",
    broker_transport_options={"path": settings.DATA_DIR / "broker.sqlite3"},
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
    """Start with an empty broker, and make its file before the workers race to."""
    for leftover in settings.DATA_DIR.glob("broker.sqlite3*"):
        leftover.unlink()
    with app.connection_for_write() as connection:
        connection.default_channel.basic_get(app.conf.task_default_queue)
