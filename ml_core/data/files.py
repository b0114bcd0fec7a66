"""Opening a file as bytes or as text, packed or not."""

import codecs
import gzip
import io
import math
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import regex
from charset_normalizer import from_bytes

from ml_core.data.tables import RowError
from ml_core.errors import InputError

# In order of trust, each with how garbled its reading may look. Few bytes are UTF-8 by chance,
# but almost any are valid Windows-1252.
_GUESSES = {"utf_8": math.inf, "utf_16": math.inf, "cp1252": 0.4}
_SAMPLE_BYTES = 2**23


def format_of(name: str) -> str:
    """Return a file name's extension in lower case, looking past `.gz`."""
    return Path(name.lower().removesuffix(".gz")).suffix


def ending_of(name: str) -> str:
    """Return as much of a file's name as says how to read it."""
    return format_of(name) + ".gz" * name.lower().endswith(".gz")


def open_bytes(path: Path, mode: str = "rb") -> BinaryIO:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return cast(BinaryIO, opener(path, mode))


def guess_encoding(path: Path) -> str:
    with open_bytes(path) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        # End between two characters: at a space or line end, on an even byte for UTF-16.
        gaps = (end for end in range(len(sample) - 2, 0, -2) if sample[end] <= ord(" "))
        sample = sample[: next(gaps, None)]
    matches = from_bytes(sample, cp_isolation=list(_GUESSES), threshold=math.inf)
    for encoding, tolerance in _GUESSES.items():
        if encoding == "cp1252":
            _refuse_damaged_utf8(sample)
        if any(encoding in m.could_be_from_charset and m.chaos <= tolerance for m in matches):
            return encoding
    raise InputError(
        "this is not UTF-8, UTF-16 or Western European text. Choose its encoding (--encoding), "
        "or save it as CSV UTF-8. If it is a workbook, end its name in .xlsx."
    )


def _refuse_damaged_utf8(sample: bytes) -> None:
    """One bad byte would make all of it pass for Windows-1252, and garble every accent."""
    text = sample.decode("utf-8", "surrogateescape")
    bad_bytes = len(sample) - len(text.encode("utf-8", "ignore"))
    if bad_bytes and 2 * bad_bytes <= len(text) - len(text.encode("ascii", "ignore")):
        line = 1 + text.count("\n", 0, regex.search(r"\p{Cs}", text).start())
        raise RowError(line, "this line is not UTF-8, though the rest is. Retype or remove it.")


def as_text(stream: BinaryIO, encoding: str) -> TextIO:
    """Decode a stream. Every kind of line end becomes a line feed."""
    try:
        return io.TextIOWrapper(stream, encoding=codecs.lookup(encoding).name)
    except LookupError as error:
        raise InputError(f'"{encoding}" is not an encoding. Try utf-8 or windows-1251.') from error
