"""A look at the start of a file, before it is imported."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import islice

from ml_core.data.readers import RecordReader
from ml_core.data.records import Record
from ml_core.data.tables import SAMPLE_ROWS
from ml_core.errors import InputError

_SMALL_FILE_BYTES = 10**6


@dataclass(frozen=True)
class Preview:
    reader: RecordReader  # says how the file was read, even when that failed
    records: list[Record]
    error: str | None = None


def preview(reader: RecordReader) -> Preview:
    """Read the first records. Workbooks and JSON documents load whole, and a process never
    gives that memory back, so large files are read in a process of their own."""
    if reader.path.stat().st_size < _SMALL_FILE_BYTES and reader.path.suffix != ".gz":
        return _first_records(reader)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_first_records, reader).result()


def _first_records(reader: RecordReader) -> Preview:
    try:
        return Preview(reader, list(islice(reader, SAMPLE_ROWS)))
    except InputError as error:
        return Preview(reader, [], str(error))
