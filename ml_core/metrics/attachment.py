"""Scores for dependency trees, as the CoNLL 2018 shared task defines them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml_core.data.trees.sentences import BLANK, Sentence
from ml_core.errors import InputError
from ml_core.metrics.word_alignment import ROOT, Word, aligned, words_of

_DRAWS = 1000


class _Comparison:
    def __init__(self, gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> None:
        self.gold, self.parsed = words_of(gold), words_of(parsed)
        self._places = aligned(gold, parsed)

    def match(self, place: int) -> Word | None:
        return self.parsed[self._places[place]] if place in self._places else None

    def marks(self, place: int) -> tuple[bool, bool, bool]:
        """Say whether a gold word's labelled arc, head and tag were found."""
        word, match = self.gold[place], self.match(place)
        if not match:
            return False, False, False
        is_attached = match.head == (ROOT if word.head == ROOT else self._places.get(word.head))
        is_labelled = word.node.universal_relation == match.node.universal_relation
        return is_attached and is_labelled, is_attached, word.node.upos == match.node.upos

    def spurious(self) -> list[int]:
        """Return the gold sentence of each parsed word that is no gold word."""
        starts, matched = [word.start for word in self.gold], set(self._places.values())
        return [
            self.gold[bisect_right(starts, word.start) - 1].sentence
            for place, word in enumerate(self.parsed)
            if place not in matched
        ]


def attachment_scores(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> dict[str, float]:
    """Return LAS with its 95% interval, UAS and UPOS, from 0 to 1.

    Punctuation counts and relation subtypes do not. What `gold` leaves blank is not scored. Each
    score is an F1, which is plain accuracy where both sides have the same words.
    """
    comparison = _Comparison(gold, parsed)
    places, sentences = range(len(comparison.gold)), [word.sentence for word in comparison.gold]
    is_scored = np.array([_is_scored(word) for word in comparison.gold]).reshape(-1, 3)
    if not is_scored[:, 0].any():
        raise InputError("there are no arcs with relations in it to score against.")
    right, scored = np.zeros((2, len(gold), 3))  # [sentences, (LAS, UAS, UPOS)]
    np.add.at(right, sentences, is_scored & [comparison.marks(place) for place in places])
    # In an F1, a word that only one side has counts half.
    np.add.at(scored, sentences, is_scored * [[1 if comparison.match(p) else 0.5] for p in places])
    np.add.at(scored, comparison.spurious(), 0.5)
    las, uas, upos = right.sum(axis=0) / np.maximum(scored.sum(axis=0), 1)
    # Sentences are resampled, not words: errors within one go together.
    random, counts = np.random.default_rng(0), np.column_stack([right[:, 0], scored[:, 0]])
    draws = np.array([random.exponential(size=len(gold)) @ counts for _ in range(_DRAWS)])
    low, high = np.quantile(draws[:, 0] / draws[:, 1], [0.025, 0.975])
    scores = {"las": las, "las_low": low, "las_high": high, "uas": uas}
    scores |= {"upos": upos} if is_scored[:, 2].any() else {}
    count = int(is_scored[:, 0].sum())
    return {**{name: float(value) for name, value in scores.items()}, "count": count}


def _is_scored(word: Word) -> tuple[bool, bool, bool]:
    has_head = word.node.head != BLANK
    return has_head and word.node.deprel != BLANK, has_head, word.node.upos != BLANK


@dataclass(frozen=True)
class RelationErrors:
    relation: str
    arcs: int
    wrong_heads: int
    wrong_labels: int  # where the head was right
    taken_for: str  # the commonest of those labels


def errors_by_relation(
    gold: Sequence[Sentence], parsed: Sequence[Sentence]
) -> list[RelationErrors]:
    """Return the errors on each universal relation in `gold`, the most errors first."""
    comparison = _Comparison(gold, parsed)
    arcs: Counter[str] = Counter()
    wrong_heads: Counter[str] = Counter()
    wrong_labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for place, word in enumerate(comparison.gold):
        if _is_scored(word)[0]:
            relation = word.node.universal_relation
            is_right, is_attached, _ = comparison.marks(place)
            arcs[relation] += 1
            wrong_heads[relation] += not is_attached
            if is_attached and not is_right and (match := comparison.match(place)):
                wrong_labels[relation][match.node.universal_relation] += 1
    rows = [
        RelationErrors(
            relation,
            count,
            wrong_heads[relation],
            (labels := wrong_labels[relation]).total(),
            max(labels, key=labels.__getitem__, default=""),
        )
        for relation, count in arcs.most_common()
    ]
    return sorted(rows, key=lambda row: -row.wrong_heads - row.wrong_labels)
