"""Writing an import's rows, and knowing them when they come again."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ml_core.data.records import Record
from ml_core.data.text import digest
from webapp.config import sql
from webapp.projects.exporting import ADDED_COLUMNS
from webapp.projects.models import Project

ITEM_FIELDS = (
    "project_id", "upload_id", "external_id", "text", "meta", "row_key", "fingerprint", "use",
    "label", "is_informants_label", "search_key",
)  # fmt: skip


def identity_of(record: Record, is_source: bool = False) -> str:
    others = (value for name, value in record.meta.items() if name not in ADDED_COLUMNS)
    details = record.id or "\0".join(sorted(others))
    return f"{is_source}\0{record.text}\0{details}"


class RowKeys:
    """Numbers for one file's rows. Identical rows are copies, not repeats, so theirs differ."""

    def __init__(self) -> None:
        self._seen = np.empty(0, dtype=np.int64)  # sorted; eight bytes a row

    def of(self, identities: Iterable[str]) -> list[int]:
        digests, seen = np.array(list(map(digest, identities))), self._seen
        earlier = seen.searchsorted(digests, "right") - seen.searchsorted(digests)
        order = digests.argsort(kind="stable")
        ordered = digests[order]
        earlier[order] += np.arange(len(digests)) - ordered.searchsorted(ordered)
        self._seen = np.insert(seen, seen.searchsorted(ordered), ordered)
        return (digests + earlier).tolist()


def find_items(
    project: Project, wanted: str, column: str, numbers: Iterable[int]
) -> list[tuple[Any, ...]]:
    """Select from a project's items, those of an unfinished import too."""
    return sql.select(
        f"SELECT {wanted} FROM projects_item "
        f"WHERE project_id = %(project)s AND {column} IN {sql.integer_list(numbers)}",
        project=project.pk,
    )
