"""Parquet, a few thousand rows at a time. pyarrow is slow to import, so import this late."""

from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import BinaryIO

import pyarrow as pa
from pyarrow import parquet

from ml_core.data.headers import distinct_names
from ml_core.data.limits import MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES
from ml_core.data.tables import Row, Table, cell_text
from ml_core.errors import InputError

_ROWS_AT_A_TIME = 5000
_DAMAGED = "this is not a whole Parquet file. Save it again."


def read_parquet(stream: BinaryIO) -> Table:
    try:
        file = parquet.ParquetFile(stream)
    except (pa.ArrowException, OSError) as error:
        raise InputError(_DAMAGED) from error
    if len(file.schema_arrow) > MAX_COLUMNS:
        raise InputError(f"it has over {MAX_COLUMNS:,} columns.")
    if file.metadata.num_rows > MAX_ROWS:
        raise InputError(f"it has over {MAX_ROWS:,} rows. Split it.")
    names = distinct_names(file.schema_arrow.names)
    return Table(names, _rows(file, names), row_word="row")


def _rows(file: parquet.ParquetFile, names: list[str]) -> Iterator[Row]:
    nested = [n for n, kind in zip(names, file.schema_arrow.types, strict=True) if kind.num_fields]
    lines, size = count(1), 0
    try:
        for batch in file.iter_batches(_ROWS_AT_A_TIME):
            if (size := size + batch.nbytes) > MAX_UNPACKED_BYTES:
                raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB. Split it.")
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                cells = zip(names, map(cell_text, values), strict=True)
                yield Row(next(lines), {name: text for name, text in cells if text}, nested)
    except MemoryError:  # pyarrow's is an ArrowException too
        raise
    except (pa.ArrowException, OSError) as error:
        raise InputError(_DAMAGED) from error


def write_parquet(rows: Iterable[list[str]], stream: BinaryIO) -> None:
    """The first row names the columns. Every value is a string, and an empty one is null."""
    remaining = iter(rows)
    schema = pa.schema([(name, pa.string()) for name in next(remaining)])
    with parquet.ParquetWriter(stream, schema, compression="zstd") as writer:
        while batch := list(islice(remaining, _ROWS_AT_A_TIME)):
            columns = [[cell or None for cell in column] for column in zip(*batch, strict=True)]
            writer.write_batch(pa.record_batch(columns, schema=schema))
