"""Keeping text from running as a formula when a spreadsheet opens a CSV file.

A leading apostrophe marks a cell as text. Reading removes it again, so nothing is lost.
"""

import re

_NEEDS_MARK = re.compile(r"'*\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")


def escape_formula(cell: str) -> str:
    if _NEEDS_MARK.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _NEEDS_MARK.match(cell) else cell
