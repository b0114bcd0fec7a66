"""An item's id, text and columns as one folded string, which either database scans in any script.

Each cell opens with a private-use character that stands for its column's place in the project.
"""

from collections.abc import Iterable

from ml_core.data.text import searchable

_FIRST_MARK = 0xF0000


def search_key_of(text: str, name: str, cells: Iterable[tuple[int, str]] = ()) -> str:
    return f"{searchable(text)}\n{searchable(name)}\n" + "".join([cell_key(*c) for c in cells])


def cell_key(place: int, value: str) -> str:
    """Less its last character, this finds the cells that begin with `value`."""
    return f"{chr(_FIRST_MARK + place)}{searchable(value)}\n"
