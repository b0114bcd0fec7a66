"""Writing records. Whatever is written reads back as the same records."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from ml_core.data.files import format_of, open_bytes
from ml_core.data.formulas import escape_formula
from ml_core.data.records import FIELDS, Record, meta_column
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import Sentence
from ml_core.data.trees.splitting import split_records
from ml_core.errors import InputError

_ROWS_PER_CHUNK = 1000
_EXCEL_ROWS = 1_048_576
_EXCEL_CELL_CHARACTERS = 32_767
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def delimited_chunks(rows: Iterable[Sequence[str]], separator: str) -> Iterator[str]:
    """Format rows of cells, none of which will run as a formula."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, _ROWS_PER_CHUNK)):
        buffer = io.StringIO()
        writer = csv.writer(buffer, delimiter=separator, lineterminator="\n")
        writer.writerows([escape_formula(cell) for cell in cells] for cells in chunk)
        yield buffer.getvalue()


def _cells(records: Iterable[Record], meta_names: Sequence[str]) -> Iterator[list[str]]:
    yield [*FIELDS, *map(meta_column, meta_names)]
    for record in records:
        extras = [record.meta.get(name, "") for name in meta_names]
        yield [record.id or "", record.text, record.label or "", *extras]


def _as_json(record: Record) -> str:
    fields = {"id": record.id, "text": record.text, "label": record.label, "meta": record.meta}
    return _to_json({name: value for name, value in fields.items() if value})


def _csv(records: Iterable[Record], meta_names: Sequence[str]) -> Iterator[str]:
    # Without the byte-order mark, Excel garbles every script but Latin.
    return chain("\ufeff", delimited_chunks(_cells(records, meta_names), ","))


def _tsv(records: Iterable[Record], meta_names: Sequence[str]) -> Iterator[str]:
    return delimited_chunks(_cells(records, meta_names), "\t")


def _json_lines(records: Iterable[Record], meta_names: Sequence[str]) -> Iterator[str]:
    lines = (_as_json(record) + "\n" for record in records)
    return iter(lambda: "".join(islice(lines, _ROWS_PER_CHUNK)), "")


def _json(records: Iterable[Record], meta_names: Sequence[str]) -> Iterator[str]:
    yield "["
    for position, record in enumerate(records):
        yield (",\n" if position else "\n") + _as_json(record)
    yield "\n]\n"


def _lines(records: Iterable[Record], meta_names: Sequence[str]) -> Iterator[str]:
    return (" ".join(record.text.splitlines()) + "\n" for record in records)


TEXT_WRITERS: dict[str, Callable[[Iterable[Record], Sequence[str]], Iterator[str]]] = {
    ".csv": _csv,
    ".tsv": _tsv,
    ".jsonl": _json_lines,
    ".json": _json,
    ".txt": _lines,
}


def write_records(
    records: Iterable[Record], path: str | PathLike[str], meta_names: Sequence[str] | None = None
) -> None:
    """Write in the format that the extension names. On any failure, `path` is left as it was.

    Tables need their columns first, so without `meta_names`, `records` is passed over twice.
    """
    path = Path(path)
    extension = format_of(path.name)
    if extension == conllu.EXTENSION:
        write_sentences(split_records(records), path)
        return
    endings = (*TEXT_WRITERS, ".xlsx", ".parquet")
    if extension not in endings:
        raise InputError(f"{path}: end the name in {', '.join(endings)} or .conllu.")
    if meta_names is None:
        records = list(records) if isinstance(records, Iterator) else records
        is_table = extension in (".csv", ".tsv", ".xlsx", ".parquet")
        meta_names = list({name: 0 for r in records for name in r.meta}) if is_table else []
    with _replacing(path) as stream:
        if extension == ".xlsx":
            packed = io.BytesIO()  # zip needs to seek, which gzip cannot
            _workbook(_cells(records, meta_names), path).save(packed)
            stream.write(packed.getvalue())
        elif extension == ".parquet":
            from ml_core.data.parquet import write_parquet

            write_parquet(_cells(records, meta_names), stream)
        else:
            stream.writelines(map(str.encode, TEXT_WRITERS[extension](records, meta_names)))


def write_sentences(sentences: Iterable[Sentence], path: str | PathLike[str]) -> None:
    """Write CoNLL-U. On any failure, `path` is left as it was."""
    with _replacing(Path(path)) as stream:
        stream.writelines(map(str.encode, conllu.chunks(sentences)))


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, path.name)
        with open_bytes(draft, "wb") as stream:
            yield stream
        draft.replace(path)


def _workbook(rows: Iterable[list[str]], path: Path) -> Any:
    import openpyxl  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("messages")
    for number, texts in enumerate(rows, start=1):
        is_too_long = max(map(len, texts)) > _EXCEL_CELL_CHARACTERS
        if number > _EXCEL_ROWS or is_too_long or ILLEGAL_CHARACTERS_RE.search("".join(texts)):
            book.save(io.BytesIO())  # nothing less removes its temporary file of the rows so far
            raise InputError(
                f"{path.name}, row {number}: Excel cannot hold this row. Write CSV instead."
            )
        cells = [WriteOnlyCell(sheet, text) for text in texts]
        for cell in cells:
            cell.data_type = "s"  # text, even when it begins with "="
        sheet.append(cells)
    return book
