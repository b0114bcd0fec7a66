"""Telling SQLite that a project is large.

With no statistics it expects ten items in a project, and reads all of them in place of using an
index. ANALYZE is no cure: open connections keep the figures of the first, small import.
"""

from django.db import connection

from webapp.projects.models import Item

_ITEMS = 10**6
_NEARLY_UNIQUE = {"id", "row_key", "fingerprint"}


def assume_large_projects() -> None:
    """Write fixed statistics for the item table. A migration that rebuilds it drops them."""
    if connection.vendor != "sqlite":
        return
    table = Item._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_schema")  # makes sqlite_stat1
        cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
        for (index,) in cursor.execute(
            "SELECT name FROM pragma_index_list(%s)", [table]
        ).fetchall():
            columns = cursor.execute("SELECT name FROM pragma_index_info(%s)", [index]).fetchall()
            rows = [_ITEMS]  # in all, and then for each further column that is matched
            for (column,) in columns:
                rows.append(1 if column in _NEARLY_UNIQUE else max(1, rows[-1] // 3))
            statistics = [table, index, " ".join(map(str, rows))]
            cursor.execute("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", statistics)
        cursor.execute("ANALYZE sqlite_schema")  # reads it again
