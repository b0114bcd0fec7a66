"""What every result offers, and every trained model, whichever method made it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, Self

from ml_core.data.readers import RecordReader
from ml_core.progress import Progress, silent


class Result(Protocol):
    @property
    def base_model(self) -> tuple[str | None, str | None]:
        """The name and revision of the pretrained model that this one needs."""

    def write_files(self, folder: Path) -> None:
        """Fill an artifact's folder."""

    @classmethod
    def read_files(cls, folder: Path) -> Self:
        """Rebuild what `write_files` wrote."""


class Predictor(Result, Protocol):
    def predict_file(self, reader: RecordReader, progress: Progress = silent) -> Iterator[str]:
        """Yield the text of an answer for everything in a file."""

    def evaluate(self, gold: Sequence[Any], progress: Progress = silent) -> dict[str, float]:
        """Score the model against labelled records or trees, whichever its method reads."""
