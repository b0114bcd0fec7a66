"""The Celery app as the web process knows it: able to send, and with no tasks of its own.

A message only wakes a worker, which then finds its work in the database. Workers also look by
themselves every few seconds, so a message may be lost, late or repeated at no cost but that wait.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from celery import Celery, signals
from django.conf import settings

RUN_JOBS = "dragoman.run_jobs"

logger = logging.getLogger(__name__)

app = Celery("dragoman", fixups=[])
app.conf.update(
    **settings.BROKER,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)
signals.setup_logging.connect(lambda **_: None, weak=False)  # or Celery adds handlers of its own

_sender = ThreadPoolExecutor(1)  # so that no label waits for a broker that does not answer
_unsent: set[str] = set()


def wake(queue: str) -> None:
    if queue not in _unsent:
        _unsent.add(queue)
        with suppress(RuntimeError):  # the process is ending
            _sender.submit(_send, queue)


def _send(queue: str) -> None:
    _unsent.discard(queue)
    try:
        app.send_task(RUN_JOBS, queue=queue)
    except Exception:
        logger.warning("The broker cannot be reached", extra={"facts": {"queue": queue}})


def is_reachable() -> bool:
    try:
        with app.connection_for_write() as connection:
            connection.default_channel.basic_get(app.conf.task_default_queue)
    except Exception:
        return False
    return True
