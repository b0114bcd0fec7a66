"""Scores for dependency trees over the same words, as the CoNLL 2018 shared task defines them."""

from collections.abc import Sequence

import numpy as np

from ml_core.data.trees.sentences import BLANK, Node, Sentence
from ml_core.errors import InputError

_DRAWS = 1000


def attachment_scores(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> dict[str, float]:
    """Return LAS with its 95% interval, UAS and UPOS accuracy, from 0 to 1.

    Punctuation counts and relation subtypes do not. What `gold` leaves blank is not scored.
    """
    # [sentences, (LAS, UAS, UPOS), (right, scored)]
    counts = np.array(
        [
            np.sum([_marks(*pair) for pair in zip(a.words, b.words, strict=True)], axis=0)
            for a, b in zip(gold, parsed, strict=True)
        ]
    ).reshape(-1, 3, 2)
    right, scored = counts.sum(axis=0).T
    if not scored[0]:
        raise InputError("there are no arcs with relations in it to score against.")
    las, uas, upos = right / np.maximum(scored, 1)
    # Sentences are resampled, not words: errors within one go together.
    random = np.random.default_rng(0)
    draws = np.array([random.exponential(size=len(gold)) @ counts[:, 0] for _ in range(_DRAWS)])
    low, high = np.quantile(draws[:, 0] / draws[:, 1], [0.025, 0.975])
    scores = {"las": las, "las_low": low, "las_high": high, "uas": uas}
    scores |= {"upos": upos} if scored[2] else {}
    return {**{name: float(value) for name, value in scores.items()}, "count": int(scored[0])}


def _marks(gold: Node, word: Node) -> list[tuple[bool, bool]]:
    has_head, has_tag = gold.head != BLANK, gold.upos != BLANK
    has_arc, is_attached = has_head and gold.deprel != BLANK, has_head and gold.head == word.head
    is_labelled = gold.deprel.partition(":")[0] == word.deprel.partition(":")[0]
    return [
        (has_arc and is_attached and is_labelled, has_arc),
        (is_attached, has_head),
        (has_tag and gold.upos == word.upos, has_tag),
    ]
