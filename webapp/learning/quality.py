"""How a version does on the held-out messages that people have labelled by now."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml_core.classify.decisions import decide
from ml_core.data.labels import BINARY_URGENCY, is_urgent
from ml_core.data.text import searchable
from ml_core.metrics import classification
from ml_core.metrics.classification import Estimate
from webapp.learning.curve import MIN_TEST_ITEMS
from webapp.learning.guesses import unpacked
from webapp.learning.models import ModelVersion
from webapp.projects.models import Use

_GROUPS_SHOWN = 30
_FEWEST_A_CLASS = 5


@dataclass(frozen=True)
class Tested:
    """A version's answers beside people's. Classes are places among its outcomes."""

    version: ModelVersion
    ids: np.ndarray
    true: np.ndarray
    outcomes: np.ndarray  # [items, outcomes]

    @classmethod
    def of(cls, version: ModelVersion, labels: dict[int, str]) -> "Tested":
        """Messages that came after the version are left out, since it has no answer for them."""
        names = version.outcomes
        ids, outcomes = np.empty(0, dtype=int), np.empty((0, len(names)))
        if version.held_out:
            ids, outcomes = unpacked(version.held_out)
        if not version.project.own_labels:
            labels = {pk: BINARY_URGENCY[is_urgent(label)] for pk, label in labels.items()}
        rows = [row for row, pk in enumerate(ids.tolist()) if labels.get(pk) in names]
        true = np.array([names.index(labels[pk]) for pk in ids[rows].tolist()], dtype=int)
        return cls(version, ids[rows], true, outcomes[rows])

    def __len__(self) -> int:
        return len(self.ids)

    def among(self, ids: Sequence[int] | np.ndarray) -> "Tested":
        rows = np.isin(self.ids, ids)
        return Tested(self.version, self.ids[rows], self.true[rows], self.outcomes[rows])

    @property
    def classes(self) -> int:
        return self.outcomes.shape[1]

    @property
    def is_thin(self) -> bool:
        return len(self) < _FEWEST_A_CLASS * self.classes

    @property
    def is_sought(self) -> np.ndarray:
        return self.true == self.classes - 1

    @property
    def chances(self) -> np.ndarray:
        return self.outcomes[:, -1]

    @functools.cached_property
    def said(self) -> np.ndarray:
        return decide(self.outcomes, self.version.threshold)

    @functools.cached_property
    def confusion(self) -> np.ndarray:
        return classification.confusion_matrix(self.true, self.said, self.classes)

    @functools.cached_property
    def score(self) -> Estimate | None:
        if len(self) < MIN_TEST_ITEMS or len(set(self.true)) < 2:
            return None
        return classification.macro_f1(self.confusion)

    @property
    def catch(self) -> "Catch":
        return self.catch_of(self.said == self.classes - 1)

    def catch_of(self, is_flagged: np.ndarray) -> "Catch":
        sought, ids = self.is_sought, self.ids
        return Catch(
            caught=int((sought & is_flagged).sum()),
            missed=ids[sought & ~is_flagged].tolist(),
            false_alarms=ids[~sought & is_flagged].tolist(),
            others=int((~sought).sum()),
        )


@dataclass(frozen=True)
class Catch:
    """What became of the messages that triage looks for."""

    caught: int
    missed: list[int]
    false_alarms: list[int]
    others: int

    @property
    def sought(self) -> int:
        return self.caught + len(self.missed)

    @property
    def miss_rate(self) -> Estimate | None:
        return classification.share(len(self.missed), self.sought) if self.sought else None


def by_column(tested: Tested, column: str) -> list[tuple[str, Tested]]:
    """Return the commonest values of an imported column, however each is spelled."""
    metas = tested.version.project.items.filter(use=Use.TEST, label__gt="").values_list(
        "pk", "meta"
    )
    groups: dict[str, list[int]] = defaultdict(list)
    spelled: dict[str, str] = {}
    for pk, meta in metas:
        value = meta.get(column, "")
        groups[spelled.setdefault(searchable(value), value)].append(pk)
    largest = sorted(groups, key=lambda value: (-len(groups[value]), value))[:_GROUPS_SHOWN]
    return [(value, part) for value in largest if len(part := tested.among(groups[value]))]


@dataclass(frozen=True)
class Comparison:
    before: Tested
    after: Tested
    gain: Estimate
    p_value: float

    @property
    def is_clear(self) -> bool:
        return self.p_value < 0.05

    @property
    def winner(self) -> ModelVersion:
        return (self.after if self.gain.value > 0 else self.before).version

    @property
    def mended(self) -> list[int]:
        return self._right_by(self.after, self.before)

    @property
    def spoiled(self) -> list[int]:
        return self._right_by(self.before, self.after)

    @staticmethod
    def _right_by(one: Tested, not_other: Tested) -> list[int]:
        return one.ids[(one.said == one.true) & (not_other.said != one.true)].tolist()


def compare(before: Tested, after: Tested) -> Comparison | None:
    """Return None if the two share too few test messages, or have different labels."""
    before, after = before.among(after.ids), after.among(before.ids)
    if not before.score or before.version.outcomes != after.version.outcomes:
        return None
    pairs = (before.true, before.said, after.said, before.classes)
    return Comparison(before, after, classification.gain(*pairs), classification.p_value(*pairs))
