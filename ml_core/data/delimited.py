"""CSV, TSV and plain lines, as spreadsheets save them and as people type them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

import regex

from ml_core.data.columns import is_value, named_roles
from ml_core.data.formulas import unescape_formula
from ml_core.data.grids import Cells, table_from_grid
from ml_core.data.headers import find_header
from ml_core.data.limits import MAX_COLUMNS, MAX_ROW_CHARACTERS
from ml_core.data.tables import SAMPLE_ROWS, Row, RowError, Table

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\0"  # a separator that `bounded_lines` has removed from every line
_UNCLOSED_QUOTE = (
    "a quote opens here and does not close where its field ends. Close it, or remove it."
)

csv.field_size_limit(MAX_ROW_CHARACTERS)


def bounded_lines(stream: TextIO) -> Iterator[str]:
    """Yield every line, without byte-order marks, NULs or the fences that chat programs add."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise RowError(number, f"this line has over {MAX_ROW_CHARACTERS:,} characters.")
        is_fence = line.startswith("```") and regex.fullmatch(r"```\w*\s*", line)
        yield "\n" if is_fence else line.replace("\0", "").lstrip("\ufeff")


def read_delimited(stream: TextIO, header: bool | None, may_be_prose: bool) -> Table:
    """Read a table. With `may_be_prose`, anything not clearly a table is a message a line."""
    lines = bounded_lines(stream)
    sample = list(_first_of(lines))
    separator, quote = _dialect(sample, may_be_prose)
    if may_be_prose and separator == _ONE_COLUMN:
        return _plain_lines(chain(sample, lines), header)
    return table_from_grid(_grid(chain(sample, lines), separator, quote), header)


def _first_of(lines: Iterator[str]) -> Iterator[str]:
    size = 0
    for line in islice(lines, SAMPLE_ROWS):
        yield line
        if (size := size + len(line)) > 2 * MAX_ROW_CHARACTERS:
            return


def _plain_lines(lines: Iterable[str], header: bool | None) -> Table:
    filled = ((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())
    first = list(islice(filled, 1))
    if header is None:
        header = any(named_roles([text]) for _, text in first)
    body = filled if header else chain(first, filled)
    return Table(["text"], (Row(number, {"text": text}) for number, text in body), header)


def _dialect(sample: list[str], may_be_prose: bool) -> tuple[str, str]:
    """Choose the separator under which the header reads best, or else the steadiest one."""
    best, best_rating = (_ONE_COLUMN, '"'), (0, 0.0)
    for separator in _ONE_COLUMN + _SEPARATORS:
        reader = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        filled = (cells[: MAX_COLUMNS + 1] for cells in reader if "".join(cells).strip())
        rows = [[cell.strip() for cell in cells] for cells in filled]
        position = find_header(rows, None)
        header = [] if position is None else rows[position]
        body = rows[position or 0 :]
        roles = named_roles(header)
        width, count = Counter(map(len, body)).most_common(1)[0] if body else (0, 0)
        steadiness = count / len(body) if width > 1 else 0
        if roles and (len(header) > 1 or separator == _ONE_COLUMN):
            is_table = not may_be_prose or roles > 1 or steadiness > 0.9
            rating = (roles, len(header) + steadiness) if is_table else (0, 0)
        else:
            is_table = separator == "\t" and steadiness > 0.9 if may_be_prose else steadiness > 0.5
            rating = (0, steadiness * is_table * bool(header or not _is_prose(sample, separator)))
        if rating > best_rating:
            is_single_quoted = header and all(cell[:1] == cell[-1:] == "'" for cell in header)
            best, best_rating = (separator, "'" if is_single_quoted else '"'), rating
    return best


def _is_prose(lines: list[str], separator: str) -> bool:
    """Say whether the separator is only punctuation: a space after it, and no value beside it."""
    pieces = [line.split(separator, MAX_COLUMNS) for line in lines]
    is_spaced = all(piece.startswith(" ") for cells in pieces for piece in cells[1:])
    return is_spaced and not any(is_value(piece.strip()) for cells in pieces for piece in cells)


def _grid(lines: Iterable[str], separator: str, quote: str) -> Iterator[Cells]:
    consumed: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            consumed.append(line)
            yield line

    reader = csv.reader(
        remembered(), delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    while True:
        start = reader.line_num + 1
        consumed.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = _split_loosely("".join(consumed), separator, quote, start)
        if len(cells) > MAX_COLUMNS:
            raise RowError(start, f"there are over {MAX_COLUMNS:,} columns. Remove some.")
        if len(consumed) > 1 and _are_separate_rows(consumed, separator, len(cells)):
            raise RowError(start, _UNCLOSED_QUOTE)
        yield start, [unescape_formula(cell.strip()) for cell in cells]


def _split_loosely(row: str, separator: str, quote: str, line: int) -> list[str]:
    """Split a row that breaks the rules of CSV but has only one reading.

    Such rows have spaces after a closing quote, or quotes that are part of the text, as in
    `"Help" she said`.
    """
    end = regex.escape(separator)
    quoted = rf"{quote}(?P<quoted>(?:[^{quote}\\]|\\{quote}?|{quote}{quote})*+){quote} *"
    field = regex.compile(rf" *(?:{quoted}|(?P<bare>[^{end}\n]*))(?P<end>{end}|\Z)")
    row, cells, position = row.removesuffix("\n"), [], 0
    while match := field.match(row, position):
        bare = match["bare"]
        if bare is None:
            cells.append(regex.sub(rf"[\\{quote}]{quote}", quote, match["quoted"]))
        elif bare.startswith(quote) and bare.count(quote) % 2:
            break
        else:
            cells.append(bare)
        if not match["end"]:
            return cells
        position = match.end()
    raise RowError(line, _UNCLOSED_QUOTE)


def _are_separate_rows(lines: list[str], separator: str, width: int) -> bool:
    """Notice two stray quotes that happen to pair up and fuse the rows between them.

    Each line of such a "field" has all of the table's columns, or a value in the same one.
    """
    rows = [line.split(separator) for line in lines if line.strip()]
    if len(rows) < 2 or min(map(len, rows)) < 2:
        return False
    is_whole = all(len(cells) == width for cells in rows) and f"{separator} " not in "".join(lines)
    return is_whole or any(
        all(is_value(cells[column].strip()) for cells in rows) for column in (0, -1)
    )
