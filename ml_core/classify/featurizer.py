"""From texts to features in one step, for callers that can wait for the encoder."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.classify.features import Features, count_ngrams, inverse_frequencies, weigh
from ml_core.classify.links import link_for
from ml_core.classify.transfer import Examples
from ml_core.data.labels import LabelSet
from ml_core.data.records import Record
from ml_core.errors import EncoderUnavailableError
from ml_core.nn.encoder import Encoder
from ml_core.progress import Progress, silent


class Featurizer:
    def __init__(
        self, encoder: str, revision: str | None = None, progress: Progress = silent
    ) -> None:
        try:
            self.encoder = None if encoder == NO_ENCODER else Encoder(encoder, revision, progress)
        except EncoderUnavailableError as error:
            cure = f"To train without one, pass --encoder {NO_ENCODER}."
            raise EncoderUnavailableError(f"{error} {cure}") from error
        self.idf = np.empty(0, dtype=np.float32)

    def fit(self, texts: Sequence[str], progress: Progress = silent) -> Features:
        """Learn how rare each n-gram is in these texts, and return their features."""
        counts = count_ngrams(texts)
        self.idf = inverse_frequencies(counts)
        return self._features(texts, counts, progress)

    def transform(self, texts: Sequence[str], progress: Progress = silent) -> Features:
        return self._features(texts, count_ngrams(texts), progress)

    def _features(
        self, texts: Sequence[str], counts: sparse.csr_matrix, progress: Progress
    ) -> Features:
        vectors = self.encoder.encode(texts, progress) if self.encoder and len(texts) else None
        return Features.of(weigh(counts, self.idf), vectors)


def examples_of(
    datasets: Sequence[Sequence[Record]],
    label_set: LabelSet,
    featurizer: Featurizer,
    progress: Progress = silent,
) -> Examples | None:
    """Join labelled datasets, each of which may be two-level or four-level."""
    labelled = [[record for record in dataset if record.label] for dataset in datasets]
    spans = [span for group in labelled for span in label_set.spans([r.label or "" for r in group])]
    if not spans:
        return None
    features = featurizer.transform([r.text for group in labelled for r in group], progress)
    return Examples(features, link_for(label_set).targets(spans))
