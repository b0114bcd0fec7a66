"""Telling open pages that their project has changed.

Channels' in-memory layer does not cross processes. So any process raises a counter in the
database, and each web process relays the rise to its own pages. That needs no Redis, so pages
stay live while it is down.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Iterable

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.db import DatabaseError, InterfaceError, connection, transaction

from webapp.config import sql
from webapp.jobs.models import Change

_POLL_SECONDS = 0.1

logger = logging.getLogger(__name__)


def publish(project_id: int) -> None:
    if connection.vendor == "sqlite":  # where a commit of its own would wait for the disk again
        _raise_count(project_id)
    else:  # where transactions that held the counter's lock could wait for each other
        transaction.on_commit(lambda: _raise_count(project_id), robust=True)


def _raise_count(project_id: int) -> None:
    raised = "UPDATE jobs_change SET count = count + 1 WHERE project_id = %(project)s"
    if not sql.execute(raised, project=project_id):
        Change.objects.bulk_create([Change(project_id=project_id, count=1)], ignore_conflicts=True)


def group_name(project_id: int) -> str:
    return f"project-{project_id}"


class Relay:
    """Polls the counters of the projects that someone is watching, and no others."""

    def __init__(self) -> None:
        self._watchers: Counter[int] = Counter()
        self._task: asyncio.Task[None] | None = None

    def watch(self, project_id: int) -> None:
        self._watchers[project_id] += 1
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._run())

    def unwatch(self, project_id: int) -> None:
        self._watchers -= Counter([project_id])

    async def _run(self) -> None:
        seen: dict[int, int] = {}
        while self._watchers:
            try:
                counts = await _counts(list(self._watchers))
            except (DatabaseError, InterfaceError):
                logger.exception("Changes could not be read")
                counts = seen
            for project_id, _ in counts.items() - seen.items():
                await get_channel_layer().group_send(group_name(project_id), {"type": "changed"})
            seen = counts
            await asyncio.sleep(_POLL_SECONDS)


@database_sync_to_async
def _counts(project_ids: Iterable[int]) -> dict[int, int]:
    return dict(Change.objects.filter(project__in=project_ids).values_list("project", "count"))


relay = Relay()
