"""The `pseudo-label` method (Lee 2013): a model's answers, kept as data.

The surest are kept label by label. One cut-off for all would drop a rare label altogether.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ml_core.classify.classifier import Classifier
from ml_core.data.readers import read_records
from ml_core.data.records import Record
from ml_core.data.writers import write_records
from ml_core.progress import Progress, silent

_FILE = "data.jsonl"


@dataclass(frozen=True)
class ModelLabelled:
    records: list[Record]

    base_model = (None, None)

    def write_files(self, folder: Path) -> None:
        write_records(self.records, folder / _FILE)

    @classmethod
    def read_files(cls, folder: Path) -> Self:
        return cls(read_records(folder / _FILE))


def pseudo_label(
    model: Classifier,
    unlabelled: Sequence[Record],
    share: float = 1.0,
    seed: int = 0,
    progress: Progress = silent,
) -> ModelLabelled:
    header, *rows = model.predict_rows(unlabelled, progress)
    by_label = defaultdict(list)
    for place, row in enumerate(rows):
        label = row[1]
        by_label[label].append((row[header.index(f"p_{label}")], place))
    kept = sorted(
        (place, label, chance)
        for label, found in by_label.items()
        for chance, place in sorted(found, reverse=True)[: math.ceil(share * len(found))]
    )
    return ModelLabelled(
        [
            replace(
                unlabelled[place],
                label=label,
                meta={"label_source": "model", "model_probability": chance},
            )
            for place, label, chance in kept
        ]
    )
