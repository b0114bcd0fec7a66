"""Reading records from any supported file. The web import and the command line share this."""

import functools
import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TextIO, TypeVar

from ml_core.data.columns import Roles, assign_roles, is_value, text_name_among
from ml_core.data.delimited import read_delimited
from ml_core.data.files import as_text, format_of, guess_encoding, open_bytes
from ml_core.data.json_rows import read_json, starts_as_json
from ml_core.data.labels import standard_label
from ml_core.data.limits import MAX_LINES_A_ROW, MAX_ROWS, MAX_UNPACKED_BYTES
from ml_core.data.records import Record
from ml_core.data.tables import SAMPLE_ROWS, ReadOptions, Row, RowError, Table
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import BLANK, Sentence
from ml_core.data.trees.splitting import split_records
from ml_core.errors import InputError

TABLE_FORMATS = (".csv", ".tsv", ".tab")
JSON_FORMATS = (".json", ".jsonl", ".ndjson")
LINE_FORMATS = (".txt", ".text", "")
READABLE_FORMATS = (
    *TABLE_FORMATS,
    ".xlsx",
    ".parquet",
    *JSON_FORMATS,
    *LINE_FORMATS,
    *conllu.EXTENSIONS,
)

T = TypeVar("T")


class RecordReader:
    """Streams a file's records. Its attributes say how the file was read, as far as it got."""

    def __init__(
        self,
        path: str | PathLike[str],
        options: ReadOptions | None = None,
        name: str | None = None,
        may_lack_text: bool = False,
    ) -> None:
        self.path = Path(path)
        self.options = options or ReadOptions()
        self.name = name or str(path)
        self.may_lack_text = may_lack_text
        self.encoding: str | None = None
        self.sheets: list[str] = []
        self.sheet: str | None = None
        self.columns: list[str] = []
        self.roles: Roles | None = None
        self.has_header = True
        self.title_lines: list[int] = []
        self.textless_lines: list[int] = []
        self.bytes_read = 0
        self._row_word = "line"
        self._other_sheets: list[str] = []

    def __iter__(self) -> Iterator[Record]:
        with self.table() as table:
            sample = list(islice(table.rows, SAMPLE_ROWS))
            used = {name for row in sample for name in row.values}
            self.columns = [
                name for name in table.columns if name in used or not name.startswith("column ")
            ]
            self.has_header, self.title_lines = table.has_header, table.title_lines
            self._row_word, self.textless_lines = table.row_word, []
            if not sample:
                raise InputError("there are no messages in it.")
            self.roles = assign_roles(self.columns, sample, self.options, self.may_lack_text)
            yield from self._records(chain(sample, table.rows), self.roles, table.is_keyed)

    @contextmanager
    def table(self) -> Iterator[Table]:
        """Open the rows as they are, for a file that holds no texts. Errors will name the file."""
        holds_trees = self.holds_trees
        with self._errors_explained(), open_bytes(self.path) as stream, ExitStack() as opened:
            table = self._table(stream, opened, holds_trees)
            table.rows = self._within_limits(table.rows, stream)
            yield table

    @functools.cached_property
    def holds_trees(self) -> bool:
        if format_of(self.path.name) not in LINE_FORMATS:
            return format_of(self.path.name) in conllu.EXTENSIONS
        with self._errors_explained(), open_bytes(self.path) as stream:
            return conllu.opens_as_trees(stream.read(2**16))

    def sentences(self) -> Iterator[Sentence]:
        """Stream a CoNLL-U file's sentences, or any other file's texts split into words."""
        if not self.holds_trees:
            yield from split_records(self)
            return
        with self._errors_explained(), open_bytes(self.path) as stream, self._text(stream) as text:
            yield from self._within_limits(conllu.parse(text), stream)

    def error_at(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self._row_word} {line}: {problem}")

    def notes(self) -> list[str]:
        """Say what was left out, so that nothing is dropped in silence."""
        left_out = [("above the header", self.title_lines), ("with no text", self.textless_lines)]
        sheets = [f'Left out the sheet "{name}".' for name in self._other_sheets]
        return sheets + [
            f"Left out {len(lines):,} {'row' if len(lines) == 1 else 'rows'} {reason} "
            f"({self._row_word} {', '.join(map(str, lines[:5]))}{', …' * (len(lines) > 5)})."
            for reason, lines in left_out
            if lines
        ]

    def _table(self, stream: BinaryIO, opened: ExitStack, holds_trees: bool) -> Table:
        extension = format_of(self.path.name)
        check_format(self.path.name)
        if extension == ".parquet":
            from ml_core.data.parquet import read_parquet

            return read_parquet(stream)
        if extension == ".xlsx":
            from ml_core.data.workbooks import Workbook  # openpyxl is slow to import

            self._row_word = "row"
            workbook = Workbook(stream)
            self.sheets = workbook.sheets
            self.sheet = self.options.sheet or workbook.guess_sheet()
            self._other_sheets = [name for name in workbook.filled if name != self.sheet]
            table = workbook.table(self.sheet, self.options.header)
            table.row_word = "row"
            return table
        text = opened.enter_context(self._text(stream))
        if holds_trees:
            return conllu.as_table(text)
        if extension in JSON_FORMATS or (extension in LINE_FORMATS and starts_as_json(text)):
            return read_json(text)
        return read_delimited(text, self.options.header, may_be_prose=extension in LINE_FORMATS)

    def _text(self, stream: BinaryIO) -> TextIO:
        text = as_text(stream, self.options.encoding or guess_encoding(self.path))
        self.encoding = text.encoding
        is_spread = self.holds_trees or format_of(self.path.name) == ".json"
        _refuse_too_long(text, MAX_ROWS * (MAX_LINES_A_ROW if is_spread else 1))
        return text

    def _records(self, rows: Iterator[Row], roles: Roles, is_keyed: bool) -> Iterator[Record]:
        count = 0
        for line, values, nested in rows:
            if roles.text in nested:
                problem = "holds a list or an object, not a message. Choose another (--text-column)"
                raise RowError(line, f'"{roles.text}" {problem}.')
            text = values.pop(roles.text, None) if roles.text else ""
            if text is None and is_keyed:
                text = values.pop(text_name_among(list(values)) or "", None)
            if text is None:
                self._leave_out(line, values, roles)
                continue
            count += 1
            id_ = values.pop(roles.id, None) if roles.id else None
            label = values.pop(roles.label, None) if roles.label else None
            if roles.label and not label and " " in (id_ or "") and is_value(text):
                raise RowError(line, "this row's message stands where its id belongs. Add an id.")
            yield Record(text, id_, label and standard_label(label), values, line)
        if not count:
            raise InputError(f'the column "{roles.text}" is empty. Choose another (--text-column).')

    def _within_limits(self, rows: Iterator[T], stream: BinaryIO) -> Iterator[T]:
        for position, row in enumerate(rows):
            if position % 100 == 0:
                if position >= MAX_ROWS:
                    raise InputError(f"it has over {MAX_ROWS:,} rows. Split it.")
                self.bytes_read = os.lseek(stream.fileno(), 0, os.SEEK_CUR)  # even when packed
            yield row

    def _leave_out(self, line: int, values: dict[str, str], roles: Roles) -> None:
        stray = values.get(roles.id or "", "")
        if len(values) == 1 and len(stray.split()) > 2 and not any(map(is_value, stray.split())):
            raise RowError(
                line,
                f'"{stray[:40]}" stands where an id belongs. If it continues the message above, '
                "put double quotes around that message; if not, remove it.",
            )
        self.textless_lines.append(line)

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except RowError as error:
            raise self.error_at(error.line, str(error)) from error
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from error
        except UnicodeError as error:
            raise InputError(
                f"{self.name}: not all of it is {self.encoding} text. Choose its encoding "
                "(--encoding), or save it as CSV UTF-8."
            ) from error
        except MemoryError as error:
            raise InputError(
                f"{self.name}: it takes too much memory to read. Split it, or save it as CSV."
            ) from error
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{self.name}: it is not a whole gzip file. Pack it again.") from error
        except OSError as error:
            raise InputError(
                f"{self.name}: {error.strerror or 'it must be a file, not a pipe'}."
            ) from error


def _refuse_too_long(text: TextIO, most_lines: int) -> None:
    """Counting first takes a hundredth of the time that importing up to the limit would."""
    lines = 0
    while chunk := text.read(2**16):
        if (lines := lines + chunk.count("\n")) > most_lines + 1:  # with a header
            raise InputError(f"it has over {most_lines:,} lines. Split it.")
        if text.buffer.tell() > MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB. Split it.")
    text.seek(0)


def check_format(name: str) -> None:
    if format_of(name) == ".zip":
        raise InputError("it is a zip file. Unpack it, and give each file of data that is inside.")
    if format_of(name) not in READABLE_FORMATS:
        raise InputError(
            f"{format_of(name)} files cannot be read. Save it as .csv, .tsv, .xlsx, .json, .jsonl, "
            ".parquet, .txt or .conllu."
        )


def read_records(path: str | PathLike[str], options: ReadOptions | None = None) -> list[Record]:
    """Read a whole file of messages."""
    return list(RecordReader(path, options))


def read_trees(path: str | PathLike[str], options: ReadOptions | None = None) -> list[Sentence]:
    """Read a whole CoNLL-U file that must hold some heads."""
    sentences = list(RecordReader(path, options).sentences())
    if all(word.head == BLANK for sentence in sentences for word in sentence.words):
        raise InputError(f"{path}: there are no trees in it. Give a .conllu file with heads.")
    return sentences


def read_labelled(path: str | PathLike[str], options: ReadOptions | None = None) -> list[Record]:
    """Read a whole file that must hold labels, though not for every row."""
    records = read_records(path, options)
    if not any(record.label for record in records):
        raise InputError(
            f'{path}: there are no labels in it. Name a column "label", or choose one '
            "(--label-column)."
        )
    return records
