"""What every trained model offers, whichever method made it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, Self

from ml_core.data.records import Record
from ml_core.progress import Progress, silent


class Predictor(Protocol):
    @property
    def base_model(self) -> tuple[str | None, str | None]:
        """The name and revision of the pretrained model that this one needs."""

    def predict_rows(
        self, records: Iterable[Record], progress: Progress = silent
    ) -> Iterator[Sequence[str]]:
        """Yield a header, then each record's id, label and distribution."""

    def evaluate(self, records: Sequence[Record], progress: Progress = silent) -> dict[str, float]:
        """Score the model against the records' labels."""

    def write_files(self, folder: Path) -> None:
        """Fill an artifact's folder."""

    @classmethod
    def read_files(cls, folder: Path) -> Self:
        """Rebuild what `write_files` wrote."""
