"""A benchmark's arguments and its table of results."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path


def parser() -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)


def data_parser() -> argparse.ArgumentParser:
    with_data = parser()
    with_data.add_argument("data", type=Path, help="the data folder; see docs/benchmarks.md")
    return with_data


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    titles = list(header)
    _print_row(titles)
    _print_row(["---"] * len(titles))
    for row in rows:
        _print_row(row)
    print()


def _print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(_shown, cells)), "|", flush=True)


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:,.2f}" if abs(cell) < 10 else f"{cell:,.1f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
