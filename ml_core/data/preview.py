"""A look at the start of a file, before it is imported."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from ml_core.data.limits import MAX_LABELS, cap_memory
from ml_core.data.readers import RecordReader
from ml_core.data.records import Record
from ml_core.errors import InputError

_SMALL_FILE_BYTES = 10**6
_SECONDS_OF_READING = 0.3
_RECORDS_KEPT = 8


@dataclass(frozen=True)
class Preview:
    reader: RecordReader  # says how the file was read, even when that failed
    records: list[Record]
    labels: set[str]
    error: str | None = None


def preview(reader: RecordReader) -> Preview:
    """Read the first records. Workbooks and JSON documents load whole, and a process never
    gives that memory back, so large and packed files are read in a process of their own."""
    is_packed = reader.path.suffix.lower() in (".gz", ".xlsx", ".parquet")
    if reader.path.stat().st_size < _SMALL_FILE_BYTES and not is_packed:
        return _first_records(reader)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), cap_memory) as process:
        return process.submit(_first_records, reader).result()


def _first_records(reader: RecordReader) -> Preview:
    """Read on for a moment, to find the faults and labels that lie further down."""
    records: list[Record] = []
    labels: set[str] = set()
    deadline = time.monotonic() + _SECONDS_OF_READING
    try:
        for count, record in enumerate(reader):
            if count < _RECORDS_KEPT:
                records.append(record)
            elif time.monotonic() > deadline:
                break
            if record.label and len(labels) < MAX_LABELS:
                labels.add(record.label)
    except InputError as error:
        return Preview(reader, records, labels, str(error))
    return Preview(reader, records, labels)
