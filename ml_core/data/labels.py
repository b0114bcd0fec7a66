"""Label sets, and the urgency scale in its four-level and two-level forms."""

import difflib
import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from ml_core.data.limits import MAX_LABELS
from ml_core.data.records import Record
from ml_core.errors import InputError

NOT_URGENT = "not_urgent"
URGENT = "urgent"
URGENCY_LEVELS = (NOT_URGENT, "somewhat_urgent", "definitely_urgent", "extremely_urgent")
URGENT_LEVELS = URGENCY_LEVELS[2:]
BINARY_URGENCY = (NOT_URGENT, URGENT)
BY_URGENCY = (*URGENCY_LEVELS[:2], URGENT, *URGENT_LEVELS)  # both forms in one order
URGENCY_LABELS = frozenset({*URGENCY_LEVELS, URGENT})


def spelling_key(label: str) -> str:
    """Reduce a label to what is left when case, spacing and joining marks are ignored."""
    return regex.sub(r"[\s_.!'\"\p{Pd}\p{Cf}]+", "", label.casefold())


_URGENCY_SPELLINGS = {spelling_key(label): label for label in URGENCY_LABELS}
_URGENCY_SPELLINGS["nonurgent"] = NOT_URGENT


@functools.lru_cache(maxsize=1024)
def standard_label(label: str) -> str:
    """Recognise an urgency label however it is typed; keep any other as written."""
    return _URGENCY_SPELLINGS.get(spelling_key(label), label)


def is_urgent(label: str) -> bool:
    return label == URGENT or label in URGENT_LEVELS


def majority(labels: Iterable[str], order: Sequence[str]) -> str:
    """Return the commonest label. A tie goes to the later in `order`: the more urgent."""
    counts = Counter(labels)
    return max(counts, key=lambda label: (counts[label], order.index(label)))


def majority_of_any(labels: Sequence[str]) -> str:
    """For labels of no known set. A tie goes to the more urgent, or else to the first given."""
    order = [label for label in reversed(labels) if label not in BY_URGENCY]
    return majority(labels, [*order, *BY_URGENCY]) if labels else ""


@dataclass(frozen=True)
class LabelSet:
    """The classes of a model. Ordered ones run from lowest to highest."""

    names: tuple[str, ...]
    ordered: bool = False

    @classmethod
    def covering(cls, labels: Iterable[str], order: Sequence[str] = ()) -> "LabelSet":
        """Return the urgency scale for urgency labels, and otherwise the labels as they are."""
        seen = set(labels)
        if order:
            scale = tuple(dict.fromkeys(map(standard_label, order)))
            if missing := seen - set(scale):
                raise InputError(
                    f"--order lacks the labels {', '.join(sorted(missing))}. List them all, with "
                    "spaces between them."
                )
            return cls(scale, ordered=True)
        if seen <= URGENCY_LABELS:
            return URGENCY
        for label in sorted(seen - URGENCY_LABELS) if len(seen & URGENCY_LABELS) > 1 else ():
            for meant in difflib.get_close_matches(spelling_key(label), _URGENCY_SPELLINGS, 1, 0.8):
                raise InputError(
                    f'the label "{label}" looks like a misspelling of {_URGENCY_SPELLINGS[meant]}. '
                    "Correct it."
                )
        if not 2 <= len(seen) <= MAX_LABELS:
            raise InputError(
                f"there are {len(seen):,} different labels, and a model takes 2 to {MAX_LABELS}. "
                "Check which column holds them (--label-column)."
            )
        return cls(tuple(sorted(seen)))

    def check(self, records: Iterable[Record], origin: str = "") -> None:
        """Refuse records whose label is not of this set."""
        allowed = URGENCY_LABELS if self.is_urgency else set(self.names)
        for record in records:
            if record.label and record.label not in allowed:
                raise InputError(
                    f'{origin}line {record.line}: the model has no label "{record.label}". '
                    f"Use one of {', '.join(sorted(allowed))}."
                )

    @property
    def is_urgency(self) -> bool:
        return self == URGENCY

    def spans(self, labels: Sequence[str]) -> list[range]:
        """Return the classes that each label of one dataset may stand for.

        `urgent` stands for the top two levels. Beside it, `not_urgent` may stand for either of
        the other two. This is what lets both kinds of data train one model.
        """
        meanings = {name: range(index, index + 1) for index, name in enumerate(self.names)}
        if self.is_urgency:
            meanings[URGENT] = range(2, 4)
            meanings[NOT_URGENT] = range(2 if URGENT in labels else 1)
        return [meanings[label] for label in labels]


URGENCY = LabelSet(URGENCY_LEVELS, ordered=True)
