"""Telling SQLite that a project is large.

With no statistics it expects ten items in a project and ten labels from a person, and reads them
all in place of using the right index. ANALYZE is no cure: open connections keep the figures of the
first, small import.
"""

from django.db import connection

_TABLES = ("projects_item", "annotation_annotation", "annotation_vote")
_ROWS = 10**6
# How many different values a column has. Any other is taken to have three.
_VALUES = {
    **dict.fromkeys(("id", "row_key", "fingerprint", "item_id", "undoes_id"), _ROWS),
    **dict.fromkeys(("author_id", "member_id"), 1000),
    "use": 5,
}
# This index seems to narrow by `id <= last_item_id`, which holds for nearly every row.
_LAST_RESORTS = {"items_in_order": f"{_ROWS} {_ROWS} 1"}


def assume_large_projects() -> None:
    """Write fixed statistics for the large tables. A migration that rebuilds one drops them."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_schema")  # makes sqlite_stat1
        for table in _TABLES:
            cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
            indexes = cursor.execute("SELECT name FROM pragma_index_list(%s)", [table]).fetchall()
            for (index,) in indexes:
                cursor.execute("SELECT name FROM pragma_index_info(%s)", [index])
                matched = _rows_matched([name for (name,) in cursor.fetchall()])
                statistics = [table, index, _LAST_RESORTS.get(index, matched)]
                cursor.execute("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", statistics)
        cursor.execute("ANALYZE sqlite_schema")  # reads it again


def _rows_matched(columns: list[str]) -> str:
    rows = [_ROWS]  # in all, and then for each further column that is matched
    for column in columns:
        rows.append(max(1, rows[-1] // _VALUES.get(column, 3)))
    return " ".join(map(str, rows))
