"""The heartbeat that runs beside a worker's jobs."""

import logging
import os
import time

from django.db import close_old_connections
from django.db.models.functions import Now

from webapp.config import scratch
from webapp.jobs import attempts, recovery
from webapp.jobs.models import Kind

# After the database has been away, everyone seems silent until they have had time to beat.
_BEATS_BEFORE_SWEEPING = 3
_STOPPED_BY_FORCE = (Kind.CURVE, Kind.TUNE, Kind.RUN)  # one step of these may take minutes

logger = logging.getLogger(__name__)


def keep_watch(queue: str, name: str) -> None:
    beats, lost = 0, set[attempts.Attempt]()
    while True:
        try:
            recovery.beat(name, queue)
            lost = keep_alive(lost)
            if (beats := beats + 1) >= _BEATS_BEFORE_SWEEPING:
                recovery.sweep()
            scratch.clear_abandoned()
        except Exception:
            beats = 0
            logger.exception("The heartbeat failed")
        close_old_connections()
        time.sleep(1 if lost else recovery.HEARTBEAT.total_seconds())


def keep_alive(lost_before: set[attempts.Attempt]) -> set[attempts.Attempt]:
    """Return the slow attempts that no longer count. One that goes on ends the process."""
    lost = {
        attempt for attempt in set(attempts.in_hand) if not attempt.row.update(touched_at=Now())
    }
    lost = {attempt for attempt in lost if attempt.job.kind in _STOPPED_BY_FORCE}
    if lost & lost_before:
        os._exit(0)
    return lost
