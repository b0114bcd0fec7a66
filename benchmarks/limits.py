"""How soon a file past each limit is refused, and in how much memory. It takes no data.

Each is read to its end in a fresh process, under the cap that the site's readers have.
"""

import gzip
import multiprocessing
import re
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import report
from ml_core.data.limits import cap_memory
from ml_core.data.readers import RecordReader
from ml_core.errors import InputError

MILLION = 10**6


def packed(start: bytes, piece: bytes, times: int, path: Path) -> None:
    path.write_bytes(gzip.compress(start) + gzip.compress(piece) * times)


def workbook(path: Path) -> None:
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w", force_zip64=True) as member,
    ):
        for _ in range(2001):
            member.write(b" " * MILLION)


def parquet(text: str, rows: int, path: Path) -> None:
    import pyarrow as pa  # here, or each reading process would count its memory
    from pyarrow.parquet import write_table

    column = pa.DictionaryArray.from_arrays([0] * rows, [text])
    write_table(pa.table({"text": column}), path, store_schema=False, compression="zstd")


CASES: dict[str, tuple[str, Callable[[Path], None]]] = {
    "6 million rows": ("a.csv.gz", partial(packed, b"text\n", b"send water\n" * MILLION, 6)),
    "3 GB, unpacked": ("a.csv.gz", partial(packed, b"text\n", (b"a" * 999 + b"\n") * 1000, 3000)),
    "a line of 1 GB": ("a.txt.gz", partial(packed, b"", b"a " * MILLION, 500)),
    "400,000 columns": ("a.csv.gz", partial(packed, b"", b"a," * 400_000 + b"\n", 300)),
    "JSON, a million deep": ("a.json.gz", partial(packed, b"", b"[" * MILLION, 1)),
    "JSON, 300 MB": ("a.json.gz", partial(packed, b"[", b'"a", ' * MILLION, 60)),
    "a sentence of a million lines": ("a.conllu.gz", partial(packed, b"", b"# a\n" * MILLION, 1)),
    "a workbook of 2 GB, unpacked": ("a.xlsx", workbook),
    "Parquet, 6 million rows": ("a.parquet", partial(parquet, "send water", 6 * MILLION)),
    "Parquet, 50 GB unpacked": ("a.parquet", partial(parquet, "a" * 10 * MILLION, 5000)),
}


def refusal(path: Path) -> list[object]:
    started = time.monotonic()
    try:
        for _ in RecordReader(path, name=path.name):
            pass
    except InputError as error:
        peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        return [time.monotonic() - started, int(peak) // 1000, str(error)]
    raise RuntimeError(f"{path.name} was read.")


def measure() -> Iterator[list[object]]:
    for title, (name, write) in CASES.items():
        reading = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), cap_memory)
        with TemporaryDirectory() as folder, reading:
            write(path := Path(folder, name))
            yield [title, *reading.submit(refusal, path).result()]


if __name__ == "__main__":
    report.parser().parse_args()
    report.print_table(["file", "seconds", "peak, MB", "message"], measure())
