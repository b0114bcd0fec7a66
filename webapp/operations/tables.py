"""A database's tables as JSON Lines that SQLite and PostgreSQL both read and write.

The models are those of the migrations that were applied, so any version's tables can be read.
"""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from webapp.config import sql

Migrations = set[tuple[str, str]]
Table = type[models.Model]

_ROWS_AT_A_TIME, _BLOBS_AT_A_TIME = 2000, 4
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def tables_after(migrations: Migrations) -> dict[str, Table]:
    apps = MigrationLoader(None).project_state(sorted(migrations)).apps
    return {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}


@contextmanager
def snapshot() -> Iterator[None]:
    """Read everything as it stood at one moment, while others go on writing."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # Django's own would take the write lock
        else:
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        try:
            cursor.execute("SELECT COUNT(*) FROM django_migrations").fetchall()  # which fixes it
            yield
        finally:
            cursor.execute("ROLLBACK")


def columns_of(table: Table) -> list[str]:
    return [str(field.column) for field in table._meta.concrete_fields]


def _at_a_time(table: Table) -> int:
    has_blobs = any(isinstance(field, models.BinaryField) for field in table._meta.fields)
    return _BLOBS_AT_A_TIME if has_blobs else _ROWS_AT_A_TIME


def _converted(row: list[Any], converters: list[tuple[int, Callable[[Any], Any]]]) -> list[Any]:
    for place, convert in converters:
        if row[place] is not None:
            row[place] = convert(row[place])
    return row


def _converters(table: Table, by_kind: dict[type, Any]) -> list[tuple[int, Callable[[Any], Any]]]:
    kinds = map(type, table._meta.concrete_fields)
    return [(place, by_kind[kind]) for place, kind in enumerate(kinds) if kind in by_kind]


def lines_of(table: Table) -> Iterator[str]:
    """A row is a list in the order of `columns_of`. JSON columns are carried as their text."""
    wanted = [
        Cast(field.name, models.TextField())
        if isinstance(field, models.JSONField)
        else field.attname
        for field in table._meta.concrete_fields
    ]
    converters = _converters(
        table,
        {
            models.DateTimeField: datetime.isoformat,
            models.BinaryField: lambda blob: base64.b64encode(blob).decode(),
        },
    )
    rest = rows = table._base_manager.order_by("pk").values_list("pk", *wanted)
    while batch := list(rest[: _at_a_time(table)]):
        yield "".join(_to_json(_converted(row, converters)) + "\n" for _, *row in batch)
        rest = rows.filter(pk__gt=batch[-1][0])


def fill(table: Table, columns: list[str], lines: Iterable[bytes]) -> None:
    converters = _converters(
        table,
        {
            models.DateTimeField: lambda text: sql.stored(datetime.fromisoformat(text)),
            models.BinaryField: base64.b64decode,
        },
    )
    order = list(map(columns.index, columns_of(table)))
    rows = ([row[place] for place in order] for row in map(json.loads, lines))
    while batch := [_converted(row, converters) for row in islice(rows, _at_a_time(table))]:
        sql.insert(table, columns_of(table), batch)


def last_id_of(table: Table) -> int:
    """Return the highest id ever given. An erased row's must not be given again."""
    if not isinstance(table._meta.pk, models.AutoField):
        return 0
    statement = "SELECT seq FROM sqlite_sequence WHERE name = %(name)s"
    if connection.vendor != "sqlite":
        statement = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%(name)s, 'id'))"
    return next((last or 0 for (last,) in sql.select(statement, name=table._meta.db_table)), 0)


def set_last_id(table: Table, last: int) -> None:
    values = {"name": table._meta.db_table, "last": last}
    if connection.vendor == "sqlite":
        sql.execute("DELETE FROM sqlite_sequence WHERE name = %(name)s", **values)
        sql.execute("INSERT INTO sqlite_sequence VALUES (%(name)s, %(last)s)", **values)
    else:
        sql.select("SELECT setval(pg_get_serial_sequence(%(name)s, 'id'), %(last)s)", **values)
