"""The `classifier` method: the fast loop's model, as a scikit-learn estimator over texts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ml_core import runner
from ml_core.catalog.classification import ClassifierSettings
from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.classify.decisions import best_threshold, decide, outcome_probabilities
from ml_core.classify.featurizer import Featurizer, examples_of
from ml_core.classify.learner import Learner
from ml_core.classify.links import link_for
from ml_core.classify.scoring import score
from ml_core.classify.starter import starter_for
from ml_core.classify.stored import StoredClassifier
from ml_core.data.labels import BINARY_URGENCY, LabelSet, standard_label
from ml_core.data.readers import RecordReader
from ml_core.data.records import Record
from ml_core.data.tables import cell_text
from ml_core.data.text import words
from ml_core.data.writers import delimited_chunks
from ml_core.errors import InputError
from ml_core.progress import Progress, silent

_TEXTS_PER_CHUNK = 4096
_SAME_LANGUAGE_COSINE = 0.35


class Classifier(ClassifierMixin, BaseEstimator):
    """Labels texts in any language, from few labels or from another language's.

    >>> model = Classifier(encoder="none").fit(["need water", "thanks"], ["urgent", "not urgent"])
    >>> model.predict(["we need water"]).tolist()
    ['urgent']
    """

    def __init__(
        self,
        encoder: str = DEFAULT_ENCODER,
        starter: bool = True,
        order: Sequence[str] = (),
        seed: int = 0,
    ) -> None:
        self.encoder = encoder
        self.starter = starter
        self.order = order
        self.seed = seed

    def fit(
        self,
        texts: Iterable[str] = (),
        labels: Iterable[Any] = (),
        unlabelled: Iterable[str] = (),
        source: Sequence[Record] = (),
        progress: Progress = silent,
    ) -> Self:
        """Learn from labelled texts, from `unlabelled` ones like them, and from a `source`.

        Labelled texts in another language than the unlabelled ones are treated as a source.
        """
        given = [label.item() if isinstance(label, np.generic) else label for label in labels]
        rows = [
            Record(text, label=_name_of(label))
            for text, label in zip(_listed(texts), given, strict=True)
        ]
        train = [record for record in rows if record.label]
        pool = _listed(unlabelled) + [record.text for record in rows if not record.label]
        sources = [[record for record in source if record.label]]
        if train and pool and not _share_a_language([record.text for record in train], pool):
            train, sources = [], [*sources, train]
        self._set_labels({_label(r) for group in (train, *sources) for r in group}, given)

        self.featurizer_ = Featurizer(self.encoder, progress=progress)
        if not (train or pool):  # then the source's own texts are all that is known
            pool = [record.text for group in sources for record in group]
        features = self.featurizer_.fit([record.text for record in train] + pool, progress)
        starter = starter_for(self.label_set_, self.encoder) if self.starter else None
        examples = examples_of(sources, self.label_set_, self.featurizer_, progress)
        learner = Learner(self.label_set_, features, examples, starter, seed=self.seed)
        fit = learner.fit(np.arange(len(train)), self.label_set_.spans([_label(r) for r in train]))
        if not fit:
            raise InputError("there is nothing to learn from. Give texts of at least two labels.")
        self.model_ = learner.standalone(fit)
        outcomes = outcome_probabilities(self.label_set_, learner.probabilities(fit))
        self.threshold_ = best_threshold(outcomes)
        return self

    def _set_labels(self, names: set[str], given: list[Any]) -> None:
        self.label_set_ = LabelSet.covering(names, self.order)
        is_two_level = self.label_set_.is_urgency and names and names <= set(BINARY_URGENCY)
        shown = BINARY_URGENCY if is_two_level else self.label_set_.names
        # Labels come back as they were given, as scikit-learn expects.
        originals = {_name_of(label): label for label in given}
        self.answers_ = np.array([originals.get(name, name) for name in shown])  # in scale order

    @property
    def classes_(self) -> np.ndarray:
        """Sorted, which scikit-learn's metrics take for granted."""
        return np.sort(self.answers_)

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """Return a distribution over `classes_` for each text."""
        probabilities = self._in_answers(self._probabilities(_listed(texts), silent))
        return probabilities[:, self.answers_.argsort()]

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        return self._labels(self._probabilities(_listed(texts), silent))

    def predict_file(self, reader: RecordReader, progress: Progress = silent) -> Iterator[str]:
        return delimited_chunks(self.predict_rows(reader, progress), "\t")

    def predict_rows(
        self, records: Iterable[Record], progress: Progress = silent
    ) -> Iterator[Sequence[str]]:
        has_levels = self.label_set_.is_urgency and len(self.answers_) == 4
        yield ["id", "label", *["p_urgent"] * has_levels, *(f"p_{c}" for c in self.answers_)]
        numbered = enumerate(records, start=1)
        while chunk := list(islice(numbered, _TEXTS_PER_CHUNK)):
            probabilities = self._probabilities([record.text for _, record in chunk], progress)
            shown = self._in_answers(probabilities)
            if has_levels:
                shown = np.column_stack([shown[:, 2:].sum(axis=1), shown])
            labels = self._labels(probabilities)
            for (number, record), label, row in zip(chunk, labels, shown.tolist(), strict=True):
                yield [record.id or str(number), str(label), *(f"{p:.4f}" for p in row)]

    def evaluate(self, records: Sequence[Record], progress: Progress = silent) -> dict[str, float]:
        labelled = [record for record in records if record.label]
        self.label_set_.check(labelled)
        probabilities = self._probabilities([record.text for record in labelled], progress)
        outcomes = outcome_probabilities(self.label_set_, probabilities)
        return score(self.label_set_, [_label(r) for r in labelled], outcomes, self.threshold_)

    def _probabilities(self, texts: Sequence[str], progress: Progress) -> np.ndarray:
        check_is_fitted(self)
        if not texts:
            return np.empty((0, len(self.label_set_.names)))
        logits = self.model_.logits(self.featurizer_.transform(texts, progress))
        return link_for(self.label_set_).probabilities(logits)

    def _in_answers(self, probabilities: np.ndarray) -> np.ndarray:
        if len(self.answers_) == 2:
            return outcome_probabilities(self.label_set_, probabilities)
        return probabilities

    def _labels(self, probabilities: np.ndarray) -> np.ndarray:
        decisions = decide(outcome_probabilities(self.label_set_, probabilities), self.threshold_)
        if self.label_set_.is_urgency and len(self.answers_) == 4:
            # First urgent or not, and then the likelier of that half's two levels.
            halves = probabilities.reshape(-1, 2, 2)[np.arange(len(decisions)), decisions]
            decisions = 2 * decisions + halves.argmax(axis=1)
        return self.answers_[decisions]

    @property
    def base_model(self) -> tuple[str | None, str | None]:
        encoder = self.featurizer_.encoder
        return (encoder.name, encoder.revision) if encoder else (None, None)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write an artifact, which `ml_core.runner.load` and `dragoman predict` read."""
        runner.save(self, folder, "classifier", ClassifierSettings(**self.get_params()))

    def write_files(self, folder: Path) -> None:
        name, revision = self.base_model
        StoredClassifier(
            {**self.get_params(), "encoder": name or self.encoder},
            revision,
            self.label_set_,
            self.answers_.tolist(),
            self.threshold_,
            self.model_,
            self.featurizer_.idf,
        ).write_files(folder)

    @classmethod
    def read_files(cls, folder: Path) -> Self:
        stored = StoredClassifier.read_files(folder)
        model = cls(**stored.parameters)
        model.featurizer_ = Featurizer(model.encoder, stored.encoder_revision)
        model.featurizer_.idf, model.model_ = stored.idf, stored.linear
        model.label_set_, model.answers_ = stored.label_set, np.array(stored.classes)
        model.threshold_ = stored.threshold
        return model


def train_classifier(
    train: Sequence[Record] = (),
    source: Sequence[Record] = (),
    unlabelled: Sequence[Record] = (),
    dev: Sequence[Record] = (),
    progress: Progress = silent,
    **settings: Any,
) -> Classifier:
    """Fit a `Classifier` to records. Rows of `train` with no label count as unlabelled.

    Nothing is learned from `dev`; its labels are checked before the work begins.
    """
    if not (train or source or unlabelled):
        raise InputError("there is nothing to learn from. Give --train, --source or --unlabelled.")
    names = {record.label for record in (*train, *source) if record.label}
    LabelSet.covering(names, settings.get("order", ())).check(dev, "the --dev file, ")
    texts, others = ([record.text for record in group] for group in (train, unlabelled))
    return Classifier(**settings).fit(texts, map(_label, train), others, source, progress)


def _listed(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise InputError("give a list of texts, not one text.")
    return list(texts)


def _name_of(label: Any) -> str:
    """Return a label's standard name, or "" for None and NaN, which stand for no label."""
    return standard_label(str(label)) if cell_text(label) else ""


def _label(record: Record) -> str:
    return record.label or ""


def _share_a_language(texts: Sequence[str], others: Sequence[str]) -> bool:
    """Compare word frequencies, which a language's commonest words dominate whatever the topic."""
    ours, theirs = (Counter(words(" ".join(t[:2000]).casefold())) for t in (texts, others))
    shared = sum(count * theirs[word] for word, count in ours.items())
    lengths = np.linalg.norm(list(ours.values())) * np.linalg.norm(list(theirs.values()))
    return bool(shared >= _SAME_LANGUAGE_COSINE * lengths)
