"""The unit of data that crosses every package border."""

from collections.abc import Container
from dataclasses import dataclass, field

FIELDS = ("id", "text", "label")


@dataclass(slots=True)
class Record:
    """One text, with whatever else its file said about it."""

    text: str
    id: str | None = None
    label: str | None = None
    meta: dict[str, str] = field(default_factory=dict)
    # Where it was read, for error messages.
    line: int = field(default=0, compare=False)


def meta_column(name: str, taken: Container[str] = ()) -> str:
    """Name a `meta` entry for a flat table, where it must not pass for another column."""
    return f"meta.{name}" if name in FIELDS or name in taken else name
