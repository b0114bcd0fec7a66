"""A classifier's files. Reading or writing them loads no encoder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.classify.decisions import outcome_names, outcome_probabilities
from ml_core.classify.features import Features, weigh
from ml_core.classify.linear import Linear
from ml_core.classify.links import link_for
from ml_core.data.labels import LabelSet


@dataclass(frozen=True)
class StoredClassifier:
    parameters: dict[str, Any]  # the fields of a ClassifierSettings
    encoder_revision: str | None
    label_set: LabelSet
    classes: list[Any]  # the answers that it gives, in scale order
    threshold: float
    linear: Linear
    idf: np.ndarray

    @property
    def base_model(self) -> tuple[str | None, str | None]:
        name = self.parameters["encoder"]
        return (None, None) if name == NO_ENCODER else (name, self.encoder_revision)

    def outcomes(
        self, names: Sequence[str], counts: sparse.csr_matrix, vectors: np.ndarray | None
    ) -> np.ndarray:
        """Return the probability of each named outcome, for texts whose n-grams are counted.

        With no vectors, spelling alone decides.
        """
        width = len(self.linear.vector_weights)
        if vectors is None or vectors.shape[1] != width:
            vectors = np.zeros((counts.shape[0], width), dtype=np.float32)
        logits = self.linear.logits(Features.of(weigh(counts, self.idf), vectors))
        probabilities = link_for(self.label_set).probabilities(logits)
        columns = list(map(outcome_names(self.label_set).index, names))
        return outcome_probabilities(self.label_set, probabilities)[:, columns]

    def write_files(self, folder: Path) -> None:
        arrays = {**vars(self.linear), "ngram_idf": self.idf}
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        save_file(contiguous, folder / "weights.safetensors")
        description = {**vars(self), "label_set": vars(self.label_set)}
        del description["linear"], description["idf"]
        (folder / "classifier.json").write_text(json.dumps(description, indent=2))

    @classmethod
    def read_files(cls, folder: Path) -> Self:
        description = json.loads((folder / "classifier.json").read_text())
        arrays = load_file(folder / "weights.safetensors")
        idf, labels = arrays.pop("ngram_idf"), description.pop("label_set")
        label_set = LabelSet(tuple(labels["names"]), labels["ordered"])
        return cls(**description, label_set=label_set, linear=Linear(**arrays), idf=idf)
