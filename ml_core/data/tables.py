"""What every file format is reduced to: named columns, and rows of text."""

import datetime
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ml_core.data.limits import MAX_ROW_CHARACTERS
from ml_core.errors import InputError

SAMPLE_ROWS = 200


@dataclass(frozen=True)
class ReadOptions:
    """Corrections to what a reader guesses. None means guess; an empty name means no column."""

    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None


class Row(NamedTuple):
    line: int
    values: dict[str, str]  # by column name, without the empty ones
    nested: Sequence[str] = ()  # the columns whose value is a JSON list or object


@dataclass
class Table:
    columns: list[str]
    rows: Iterator[Row]
    has_header: bool = True
    title_lines: list[int] = field(default_factory=list)
    row_word: str = "line"  # what `Row.line` counts
    is_keyed: bool = False  # each row names its own columns, as JSON objects do


class RowError(Exception):
    """A fault at one line. The reader adds the name of the file."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def cell_text(value: object) -> str:
    """Turn a value from a workbook or from JSON into the text that a person typed."""
    match value:
        case str() if len(value) > MAX_ROW_CHARACTERS:
            raise InputError(f"a cell has over {MAX_ROW_CHARACTERS:,} characters. Shorten it.")
        case str():
            # Half an emoji, left by a cut-off tweet, and NUL cannot be stored as text.
            whole = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return whole.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").strip()
        case None:
            return ""
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
        case bool() | list() | dict():
            return cell_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)
