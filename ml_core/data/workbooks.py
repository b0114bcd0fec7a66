"""Excel workbooks, read a row at a time."""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError

import openpyxl

from ml_core.data.grids import Cells, table_from_grid
from ml_core.data.headers import find_named_header
from ml_core.data.limits import MAX_UNPACKED_BYTES
from ml_core.data.tables import SAMPLE_ROWS, Table, cell_text
from ml_core.errors import InputError

_DAMAGE = (zipfile.BadZipFile, KeyError, ValueError, IndexError, ParseError)
_SPARE_COLUMNS = 10  # for notes far down the sheet, to the right of the table
_NOT_A_WORKBOOK = "this is not a readable Excel workbook. Save it again as .xlsx, with no password."


class Workbook:
    def __init__(self, stream: BinaryIO) -> None:
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            if unpacked <= MAX_UNPACKED_BYTES:
                with warnings.catch_warnings(action="ignore"):  # about styles, which we never use
                    self._book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except _DAMAGE as error:
            raise InputError(_NOT_A_WORKBOOK) from error
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB. Split it.")
        self.sheets = [s.title for s in self._book.worksheets if s.sheet_state == "visible"]
        samples = {name: [c for _, c in islice(self._grid(name), 30)] for name in self.sheets}
        self.filled = {name: sample for name, sample in samples.items() if sample}

    def guess_sheet(self) -> str:
        """Return the one sheet with messages. With several, reading one would lose the others."""
        headed = [name for name, rows in self.filled.items() if find_named_header(rows) is not None]
        widths = {name: max(map(len, rows)) for name, rows in self.filled.items()}
        # A sheet of the same shape may go on from another, without a header of its own.
        shapes = {widths[name] for name in headed} - {1}
        alike = [name for name in self.filled if name in headed or widths[name] in shapes]
        candidates = alike or list(self.filled) or self.sheets[:1]
        if len(candidates) != 1:
            raise InputError(
                f"several sheets hold rows ({', '.join(candidates)}). Choose one (--sheet)."
            )
        return candidates[0]

    def table(self, sheet: str, header: bool | None) -> Table:
        if sheet not in self.sheets:
            raise InputError(f'there is no sheet "{sheet}". Choose from {", ".join(self.sheets)}.')
        grid = self._grid(sheet)
        sample = list(islice(grid, SAMPLE_ROWS))
        # A cell cannot slip in a workbook, so one beyond the header is an unnamed column.
        width = max((len(cells) for _, cells in sample), default=0) + _SPARE_COLUMNS
        padded = (
            (line, cells + [""] * (width - len(cells))) for line, cells in chain(sample, grid)
        )
        return table_from_grid(padded, header)

    def _grid(self, name: str) -> Iterator[Cells]:
        sheet = self._book[name]
        sheet.reset_dimensions()  # some programs write a wrong size, which would drop rows
        try:
            for line, row in enumerate(sheet.iter_rows(), start=1):
                cells = [_typed_text(cell) for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield line, cells
        except _DAMAGE as error:
            raise InputError(_NOT_A_WORKBOOK) from error


def _typed_text(cell: Any) -> str:
    text = cell_text(cell.value)
    if cell.data_type == "s":
        return text.replace("_x000D_", "")  # how Excel writes the first half of a line break
    # Phone numbers and codes keep their leading zeros only in the cell's format.
    if text.isdigit() and set(cell.number_format) == {"0"}:
        return text.zfill(len(cell.number_format))
    return text
