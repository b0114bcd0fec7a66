"""JSON documents and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

from ml_core.data.delimited import bounded_lines
from ml_core.data.limits import MAX_COLUMNS, MAX_JSON_CHARACTERS
from ml_core.data.records import meta_column
from ml_core.data.tables import SAMPLE_ROWS, Row, RowError, Table, cell_text
from ml_core.errors import InputError

_DECODER = json.JSONDecoder(strict=False)  # people leave real tabs and line breaks in strings
_VALUE_START = re.compile(r"[^\s,]")


def read_json(stream: TextIO) -> Table:
    """Read a list of objects or strings, whether it is one document or one value a line."""
    start = stream.read(2**16).lstrip("\ufeff \t\n")
    stream.seek(0)
    is_lines = _is_json_lines(start)
    values = _line_values(stream) if is_lines else _document_values(stream)
    rows = (_row(line, value) for line, value in values)
    sample = list(islice(rows, SAMPLE_ROWS))
    columns = list(dict.fromkeys(name for row in sample for name in row.values))
    return Table(columns or ["text"], chain(sample, rows), row_word="line" if is_lines else "entry")


def _is_json_lines(start: str) -> bool:
    first, _, rest = start.partition("\n")
    is_whole_value = first.rstrip().endswith(("}", '"')) and not first.startswith("[")
    return first.startswith("```") or (is_whole_value and bool(rest.strip()))


def _line_values(stream: TextIO) -> Iterator[tuple[int, Any]]:
    for line, text in enumerate(bounded_lines(stream), start=1):
        for value in _values_in(text.rstrip(), first_line=line):
            yield line, value


def _document_values(stream: TextIO) -> Iterator[tuple[int, Any]]:
    text = stream.read(MAX_JSON_CHARACTERS + 1).lstrip("\ufeff")
    if len(text) > MAX_JSON_CHARACTERS:
        raise InputError(
            f"it has over {MAX_JSON_CHARACTERS:,} characters. Save it as JSON Lines, which streams."
        )
    documents = _values_in(text, first_line=1)
    if len(documents) == 1:
        return enumerate(_entries(documents[0]), start=1)
    return enumerate(documents, start=1)


def _values_in(text: str, first_line: int) -> list[Any]:
    """Parse the JSON values that follow one another in a text; usually there is one."""
    values, position = [], 0
    while start := _VALUE_START.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            problem = f"this is not valid JSON ({error.msg}, at character {error.colno})."
            raise RowError(first_line + error.lineno - 1, problem) from error
        except (RecursionError, ValueError) as error:
            problem = "this JSON is nested too deeply, or holds a number that is too long."
            raise RowError(first_line, problem) from error
        values.append(value)
    return values


def _entries(document: Any) -> Iterable[Any]:
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        # An envelope, such as {"count": 2, "messages": [...]}.
        lists = [
            value
            for value in document.values()
            if isinstance(value, list) and any(isinstance(entry, dict) for entry in value)
        ]
        if len(lists) == 1 and not isinstance(document.get("text"), str):
            return lists[0]
        if all(isinstance(value, list | dict) for value in document.values()):
            raise InputError('this JSON is not a list of messages. Write [{"text": "..."}, ...].')
    return [document]


def _row(line: int, value: Any) -> Row:
    fields = {"text": value} if isinstance(value, str) else value
    if not isinstance(fields, dict) or len(fields) > MAX_COLUMNS:
        raise InputError(
            f"entry {line} is not a string or an object of up to {MAX_COLUMNS:,} keys."
        )
    if isinstance(fields.get("meta"), dict):
        for name, entry in fields.pop("meta").items():
            fields[meta_column(name, fields)] = entry
    texts = ((cell_text(name), cell_text(entry)) for name, entry in fields.items())
    return Row(line, {name: text for name, text in texts if text})
