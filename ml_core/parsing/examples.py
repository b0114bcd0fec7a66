"""Sentences as tensors, and the label inventories that number their annotation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ml_core.data.trees.checks import faulty_words
from ml_core.data.trees.sentences import BLANK, Sentence
from ml_core.parsing.spelling import spelling_ids

UNKNOWN = -100  # what torch's losses pass over
Annotation = tuple[str | None, str | None, int | None, str | None]  # UPOS, FEATS, head, relation


def annotations(sentence: Sentence) -> list[Annotation]:
    """Return what can be learned from each word. Gaps, and words at fault, teach nothing."""
    faulty = faulty_words(sentence)
    known: list[Annotation] = []
    for word in sentence.words:
        has_tag, has_head = (v != BLANK and word.id not in faulty for v in (word.upos, word.head))
        has_relation = has_head and word.head != "0" and word.deprel not in (BLANK, "root")
        known.append(
            (
                word.upos if has_tag else None,
                word.feats if has_tag else None,
                int(word.head) if has_head else None,
                word.deprel if has_relation else None,
            )
        )
    return known


@dataclass(frozen=True)
class Inventory:
    """`root` is no relation here: it follows from the head."""

    upos: list[str]
    feats: list[str]  # whole bundles, so that every answer is one that the language has
    relations: list[str]

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Inventory":
        upos, feats, _, relations = zip(
            *(w for s in sentences for w in annotations(s)), strict=True
        )
        fallbacks = [(upos, "X"), (feats, BLANK), (relations, "dep")]
        return cls(*(sorted(set(seen) - {None}) or [other] for seen, other in fallbacks))

    def targets(self, sentences: Iterable[Sentence]) -> list[Tensor]:
        """Return [positions, 4] for each sentence, the root first."""
        upos, feats, relations = (
            {name: number for number, name in enumerate(names)} for names in vars(self).values()
        )
        return [
            torch.tensor(
                [[UNKNOWN] * 4]
                + [
                    [
                        upos.get(tag, UNKNOWN),
                        feats.get(bundle, UNKNOWN),
                        UNKNOWN if head is None else head,
                        relations.get(relation, UNKNOWN),
                    ]
                    for tag, bundle, head, relation in annotations(sentence)
                ]
            )
            for sentence in sentences
        ]


@dataclass
class Example:
    forms: list[str]
    spellings: Tensor  # [words, features]
    vectors: Tensor | None = None  # [words, layers, width], from a frozen encoder
    targets: Tensor | None = None

    @classmethod
    def of(cls, sentence: Sentence) -> "Example":
        forms = [word.form for word in sentence.words]
        return cls(forms, torch.tensor([spelling_ids(form) for form in forms]))


def batched(lengths: Sequence[float] | np.ndarray, words: int) -> list[list[int]]:
    """Group positions by length, with about this many words in a group once it is padded."""
    batches: list[list[int]] = []
    for position in np.argsort(lengths, kind="stable").tolist():
        if not batches or (len(batches[-1]) + 1) * lengths[position] > words:
            batches.append([])
        batches[-1].append(position)
    return batches
