"""A kombu transport on one SQLite file, for a site that has no Redis.

kombu's own loads SQLAlchemy, which costs each process 19 MB, and takes a write lock to find a
queue empty. This one looks so cheaply that an idle worker can do so fifty times a second.
"""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads

# A worker finds its job even if the message is lost, so nothing need wait for the disk.
_SET_UP = """PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;
    CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue TEXT, payload TEXT)"""
_OLDEST = "SELECT id FROM message WHERE queue = ? ORDER BY id LIMIT 1"


class Channel(virtual.Channel):
    @cached_property
    def _database(self) -> sqlite3.Connection:
        path = self.connection.client.transport_options["path"]
        # kombu lends a channel to one thread at a time.
        database = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
        database.executescript(_SET_UP)
        return database

    def _rows(self, statement: str, *values: str) -> list[Any]:
        return self._database.execute(statement, values).fetchall()

    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        self._rows("INSERT INTO message (queue, payload) VALUES (?, ?)", queue, dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        take = f"DELETE FROM message WHERE id = ({_OLDEST}) RETURNING payload"
        for (payload,) in self._rows(_OLDEST, queue) and self._rows(take, queue):
            return loads(payload)
        raise Empty


class Transport(virtual.Transport):
    Channel = Channel
    polling_interval = 0.02
    driver_type = driver_name = "sqlite"
    # Workers connect again after these, as they would to a Redis that had restarted.
    connection_errors: Any = (*virtual.Transport.connection_errors, sqlite3.OperationalError)
