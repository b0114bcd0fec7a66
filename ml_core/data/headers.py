"""Finding a table's header among its first filled rows."""

from collections.abc import Sequence
from statistics import fmean

from ml_core.data.columns import is_phrase, is_value, may_be_a_value, named_roles, text_name_among

Rows = Sequence[Sequence[str]]

_MAX_TITLE_ROWS = 30
_MAX_TITLES_OF_A_LIST = 5
_MAX_NAME_WORDS = 4
_COMMON_NAMES = {"name", "date", "time", "timestamp", "sender", "channel", "location", "language"}


def find_header(rows: Rows, present: bool | None) -> int | None:
    """Return the header's position, if there is one. `present` is the user's word on that."""
    if present is False or not rows:
        return None
    named = find_named_header(rows)
    if named is not None:
        return named
    first = _table_start(rows)
    return first if present or _stands_out(rows[first], rows[first + 1 :]) else None


def find_named_header(rows: Rows) -> int | None:
    """Return the position of the row that best names the text, the id and the label."""
    positions = range(min(len(rows), _MAX_TITLE_ROWS))
    named = [position for position in positions if _is_header(rows, position)]
    return max(named, key=lambda p: (named_roles(rows[p]), _width(rows[p])), default=None)


def _is_header(rows: Rows, position: int) -> bool:
    cells = rows[position]
    roles = named_roles(cells)
    if roles != 1:
        return roles > 1
    # One known word proves little: "SMS" is also a channel, and "report" a label.
    name = text_name_among(cells)
    is_plain = not (name and may_be_a_value(name))
    if _width(cells) == 1:  # above a wider table it is a title; far down a list, a message
        return _usual_width(rows) == 1 and position <= _MAX_TITLES_OF_A_LIST * is_plain
    is_first, has_values = position <= _table_start(rows), any(map(is_value, cells))
    if _is_caption(cells) or (has_values and not is_first):
        return False
    has_texts_below = name and any(map(is_phrase, _column(rows[position + 1 :], cells.index(name))))
    return bool(has_texts_below) or (is_plain and is_first and not has_values)


def _column(rows: Rows, place: int) -> list[str]:
    return [cells[place] for cells in rows if place < len(cells)]


def _is_caption(cells: Sequence[str]) -> bool:
    """Recognise a line of a title block, such as "Date:", "3 May"."""
    return [cell.endswith(":") for cell in cells[:2]] == [True, False]


def _width(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _usual_width(rows: Rows) -> int:
    widths = sorted(map(_width, rows[:_MAX_TITLE_ROWS]))
    return widths[len(widths) // 2]


def _table_start(rows: Rows) -> int:
    usual_width = _usual_width(rows)
    wide = [position for position, cells in enumerate(rows) if _width(cells) >= usual_width]
    return next((position for position in wide if not _is_caption(rows[position])), wide[0])


def _stands_out(first: Sequence[str], rest: Rows) -> bool:
    """Say whether a row of unknown names is a header, by how it differs from the rows below."""
    if len(first) < 2 or not rest or any(map(is_value, first)):
        return False
    if any(map(is_value, rest[0])) or _COMMON_NAMES & set(map(str.casefold, first)):
        return True
    if any(cell and cell in _column(rest, place) for place, cell in enumerate(first)):
        return False
    longest_below = fmean(max(len(cell.split()) for cell in cells) for cells in rest)
    return 2 * max(len(cell.split()) for cell in first) <= min(longest_below, 2 * _MAX_NAME_WORDS)


def distinct_names(header: Sequence[str]) -> list[str]:
    """Name the unnamed columns and number the repeated ones, so that none hides another."""
    names: list[str] = []
    for position, cell in enumerate(header, start=1):
        name = " ".join(cell.split()) or f"column {position}"
        while name in names:
            name += f" {position}"
        names.append(name)
    return names
