"""From rows of cells, as delimited files and workbooks give them, to a table."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import regex

from ml_core.data.columns import is_value, named_roles
from ml_core.data.headers import distinct_names, find_header
from ml_core.data.limits import MAX_COLUMNS
from ml_core.data.tables import SAMPLE_ROWS, Row, RowError, Table

Cells = tuple[int, list[str]]  # a line number, and that row's cells

_MARKDOWN_RULE = regex.compile(r"\|?:?-{3,}:?(\|:?-{3,}:?)+\|?")


def table_from_grid(grid: Iterable[Cells], header: bool | None) -> Table:
    """Skip what stands above the header, and refuse rows whose cells have slipped."""
    filled = (row for row in grid if any(row[1]))
    sample = list(islice(filled, SAMPLE_ROWS))
    sample = [row for row in sample if not _MARKDOWN_RULE.fullmatch("|".join(row[1]))]
    _refuse_unsplit(sample)
    position = find_header([cells for _, cells in sample], header)
    body = sample if position is None else sample[position + 1 :]
    widths = sorted(len(cells) for _, cells in body) or [1]
    usual_width = widths[(len(widths) - 1) // 2]
    names = [""] * usual_width if position is None else sample[position][1]
    if len(names) > MAX_COLUMNS:
        raise RowError(sample[0][0], f"there are over {MAX_COLUMNS:,} columns. Remove some.")
    return Table(
        columns=distinct_names(names),
        rows=_rows(chain(body, filled), names, usual_width),
        has_header=position is not None,
        title_lines=[line for line, _ in sample[: position or 0]],
    )


def _refuse_unsplit(sample: list[Cells]) -> None:
    """Notice a CSV file that a spreadsheet opened with the wrong separator, and saved again."""
    for line, cells in sample[:1]:
        names = regex.split(r"[,;\t]", cells[0])
        if not any(cells[1:]) and len(names) > 1 and named_roles(names) > 1:
            raise RowError(
                line,
                "each row stands whole in one cell. Use the original file, or split the column "
                "in your spreadsheet (Text to Columns).",
            )


def _rows(grid: Iterable[Cells], header: list[str], usual_width: int) -> Iterator[Row]:
    columns = distinct_names(header)
    for line, cells in grid:
        if len(cells) > len(columns) and _has_slipped(cells, len(columns), usual_width):
            raise RowError(
                line,
                f"this row has {len(cells)} fields but the table has {len(columns)} columns. "
                "Put double quotes around any text that holds the separator.",
            )
        # Files that were joined end to end repeat their header.
        if cells != header or len(header) == 1:
            yield Row(
                line, {name: cell for name, cell in zip(columns, cells, strict=False) if cell}
            )


def _has_slipped(cells: list[str], width: int, usual_width: int) -> bool:
    """Tell an unquoted separator inside a text from a harmless one at the end of a row."""
    if any(cells[width:]):
        return True
    last = cells[width - 1]
    phrases = sum(bool(cell) and not is_value(cell) for cell in cells)
    return len(cells) > usual_width and bool(last) and not is_value(last) and phrases > 1
