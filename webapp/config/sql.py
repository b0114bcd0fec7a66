"""Plain SQL, for the queries that run with every label and for every imported row.

The ORM takes ten times as long to build one of those as the database takes to answer it. Each
statement must suit both SQLite and PostgreSQL. Everything else uses the ORM.
"""

import functools
import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Model

M = TypeVar("M", bound=Model)

_SECONDS_A_PLAN_LASTS = 5
_planned_at = WeakKeyDictionary[Any, float]()  # by connection


def _cursor() -> CursorWrapper:
    """PostgreSQL takes longer to plan these than to run them, so they are prepared.

    Django's own cursor never prepares. Plans are dropped often, since one made for a small table
    would read all of it after an import or a crowd has filled it.
    """
    cursor = connection.cursor()
    if connection.vendor == "postgresql":
        session = connection.connection
        if time.monotonic() - _planned_at.get(session, 0) > _SECONDS_A_PLAN_LASTS:
            _planned_at[session] = time.monotonic()
            with connection.wrap_database_errors:
                session.execute("DISCARD PLANS")
        cursor.cursor = connection.Database.Cursor(session)  # type: ignore[attr-defined]
    return cursor


def execute(statement: str, **values: object) -> int:
    """Run a statement with `%(name)s` slots, and return how many rows it changed."""
    with _cursor() as cursor:
        cursor.execute(statement, _adapted(values))
        return cursor.rowcount


def select(statement: str, **values: object) -> list[tuple[Any, ...]]:
    with _cursor() as cursor:
        cursor.execute(statement, _adapted(values))
        return cursor.fetchall()


def first(model: type[M], **values: object) -> M | None:
    """Return a row with these values, as `filter(**values).first()` would."""
    statement, converters = _lookup(model, tuple(values))
    for found in select(statement, **values):
        row = list(found)
        for place, convert, column in converters:
            row[place] = convert(row[place], column, connection)
        return model.from_db(connection.alias, [], row)
    return None


@functools.cache
def _lookup(model: type[Model], keys: tuple[str, ...]) -> tuple[str, list[tuple[int, Any, Any]]]:
    """Work out once what `raw()` would for every row: the columns, and how each is read."""
    table, fields = model._meta.db_table, model._meta.concrete_fields
    converters = [
        (place, convert, column)
        for place, column in enumerate(field.get_col(table) for field in fields)
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]
    names = ", ".join(f'"{field.column}"' for field in fields)
    conditions = " AND ".join(f'"{key}" = %({key})s' for key in keys)
    return f'SELECT {names} FROM "{table}" WHERE {conditions}', converters


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(_insertion(model, tuple(columns)), list(rows))
            return
        statement = f"COPY {_target(model, columns)} FROM STDIN"
        with connection.wrap_database_errors, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)


def add(model: type[Model], **row: object) -> int | None:
    """Insert one row and return its id. If a constraint says that it is there, return None."""
    with _cursor() as cursor:
        statement = f"{_insertion(model, tuple(row))} ON CONFLICT DO NOTHING RETURNING id"
        cursor.execute(statement, list(_adapted(row).values()))
        return next((pk for (pk,) in cursor.fetchall()), None)


@functools.cache
def _insertion(model: type[Model], columns: tuple[str, ...]) -> str:
    return f"INSERT INTO {_target(model, columns)} VALUES ({', '.join(['%s'] * len(columns))})"


def _target(model: type[Model], columns: Sequence[str]) -> str:
    names = ", ".join(f'"{column}"' for column in columns)
    return f'"{model._meta.db_table}" ({names})'


def integer_list(numbers: Iterable[int]) -> str:
    """Write numbers for `IN`. Thousands of slots would take longer to fill than to look up."""
    return f"({','.join(map('{:d}'.format, numbers)) or 'NULL'})"


def stored(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment)


def _adapted(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: stored(value) if isinstance(value, datetime) else value
        for name, value in values.items()
    }
