"""JSON documents and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from ml_core.data.columns import text_name_among
from ml_core.data.delimited import bounded_lines
from ml_core.data.limits import MAX_COLUMNS, MAX_JSON_CHARACTERS, MAX_ROWS
from ml_core.data.other_tools import as_plain_fields
from ml_core.data.records import meta_column
from ml_core.data.tables import Row, RowError, Table, cell_text
from ml_core.errors import InputError

_DECODER = json.JSONDecoder(strict=False)  # people leave real tabs and line breaks in strings
_VALUE_START = re.compile(r"[^\s,]")
_PREAMBLE = re.compile(r"\A[\ufeff\s]*(```\w*\s*)?")

Entry = tuple[int, dict[str, Any]]  # a line or a place in the list, and the object there


def starts_as_json(stream: TextIO) -> bool:
    """Recognise JSON that was pasted, or saved as plain text."""
    start = _PREAMBLE.sub("", stream.read(1000))
    stream.seek(0)
    return bool(re.match(r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^\n]*"\s*[,\]]', start))


def read_json(stream: TextIO) -> Table:
    """Read a list of objects or strings, whether it is one document or one value a line.

    Objects leave out their empty keys, so the columns are known only after a pass over them all.
    """
    is_lines = _is_json_lines(_PREAMBLE.sub("", stream.read(2**16)))
    document = [] if is_lines else _document_entries(stream)

    def entries() -> Iterable[Entry]:
        return _line_entries(stream) if is_lines else document

    columns = _columns(entries())
    rows = (_row(line, fields, columns) for line, fields in entries())
    names = list(dict.fromkeys(columns.values())) or ["text"]
    return Table(names, rows, row_word="line" if is_lines else "entry", is_keyed=True)


def _is_json_lines(start: str) -> bool:
    first, _, rest = start.partition("\n")
    is_whole_value = first.rstrip().endswith(("}", '"')) and not first.startswith("[")
    return is_whole_value and bool(rest.strip())


def _line_entries(stream: TextIO) -> Iterator[Entry]:
    stream.seek(0)
    for line, text in enumerate(bounded_lines(stream), start=1):
        for value in _values_in(text.rstrip(), first_line=line):
            yield line, _fields(value, line)


def _document_entries(stream: TextIO) -> list[Entry]:
    stream.seek(0)
    text = stream.read(MAX_JSON_CHARACTERS + 1)
    if len(text) > MAX_JSON_CHARACTERS:
        raise InputError(
            f"it has over {MAX_JSON_CHARACTERS:,} characters. Save it as JSON Lines, which streams."
        )
    body = _PREAMBLE.sub("", text)
    first_line = 1 + text.count("\n", 0, len(text) - len(body))
    values = _values_in(body.rstrip().removesuffix("```"), first_line)
    listed = _unwrapped(values[0]) if len(values) == 1 else values
    return [(place, _fields(value, place)) for place, value in enumerate(listed, start=1)]


def _values_in(text: str, first_line: int) -> list[Any]:
    """Parse the JSON values that follow one another in a text; usually there is one."""
    values, position = [], 0
    while start := _VALUE_START.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise RowError(
                first_line + error.lineno - 1,
                f"this is not valid JSON at character {error.colno} ({error.msg}). Look for a "
                "stray comma, quote or comment.",
            ) from error
        except (RecursionError, ValueError) as error:
            problem = "this JSON is nested too deeply, or holds a number that is too long."
            raise RowError(first_line, problem) from error
        values.append(value)
    return values


def _unwrapped(document: Any) -> list[Any]:
    """Find the list in a document, which may be an envelope such as {"messages": [...]}."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or isinstance(document.get("text"), str):
        return [document]
    has_text = text_name_among([key for key, value in document.items() if isinstance(value, str)])
    lists = [value for value in document.values() if isinstance(value, list) and value]
    objects = [value for value in document.values() if isinstance(value, dict)]
    if len(lists) == 1 and (not has_text or isinstance(lists[0][0], dict)):
        return lists[0]
    if has_text and len(lists) <= 1:
        return [document]
    if len(objects) == 1 and not lists:
        return _unwrapped(objects[0])
    if lists or objects or any(map(str.isdigit, "".join(document))):
        raise InputError('this JSON is not a list of messages. Write [{"text": "..."}, ...].')
    return [document]


def _fields(value: Any, place: int) -> dict[str, Any]:
    fields = {"text": value} if isinstance(value, str) else value
    if not isinstance(fields, dict):
        raise InputError(f'entry {place} is not a string or an object such as {{"text": "..."}}.')
    fields = as_plain_fields(fields)
    for wrapper in "data", "meta":  # Label Studio's, and our own
        if isinstance(fields.get(wrapper), dict):
            for name, entry in fields.pop(wrapper).items():
                is_own = wrapper == "data" and name not in fields
                fields[name if is_own else meta_column(name, fields)] = entry
    return fields


def _columns(entries: Iterable[Entry]) -> dict[str, str]:
    """Map each key to its column. Spellings of one key join, unless an object uses both."""
    columns: dict[str, str] = {}
    for count, (_, fields) in enumerate(entries, start=1):
        for key in fields:
            if key not in columns:
                name = cell_text(key)
                twins = [old for old in columns if cell_text(old).casefold() == name.casefold()]
                columns[key] = columns[twins[0]] if twins and twins[0] not in fields else name
            if len(columns) > MAX_COLUMNS or count > MAX_ROWS:
                raise InputError(f"it has over {MAX_COLUMNS:,} keys or {MAX_ROWS:,} entries.")
    return columns


def _row(line: int, fields: dict[str, Any], columns: dict[str, str]) -> Row:
    texts = ((columns[key], cell_text(value)) for key, value in fields.items())
    nested = [columns[key] for key, value in fields.items() if isinstance(value, list | dict)]
    return Row(line, {name: text for name, text in texts if text}, nested)
