"""Sentences as tensors, and the label inventories that number their annotation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ml_core.data.trees.checks import faulty_words
from ml_core.data.trees.sentences import BLANK, Sentence
from ml_core.nn.loading import mixed_precision
from ml_core.nn.memory import Parts
from ml_core.nn.word_encoder import WordEncoder
from ml_core.parsing.spelling import spelling_ids
from ml_core.progress import Progress, silent

UNKNOWN = -100  # what torch's losses pass over
_WORDS_PER_READING = 1000


class Annotation(NamedTuple):
    upos: str | None
    feats: str | None
    head: int | None
    relation: str | None


def annotations(sentence: Sentence) -> list[Annotation]:
    """Return what can be learned from each word. Gaps, and words at fault, teach nothing."""
    faulty = faulty_words(sentence)
    known = []
    for word in sentence.words:
        has_tag, has_head = (v != BLANK and word.id not in faulty for v in (word.upos, word.head))
        has_relation = has_head and word.head != "0" and word.deprel not in (BLANK, "root")
        known.append(
            Annotation(
                word.upos if has_tag else None,
                word.feats if has_tag else None,
                int(word.head) if has_head else None,
                word.deprel if has_relation else None,
            )
        )
    return known


@dataclass
class Example:
    forms: tuple[str, ...]
    spellings: Tensor  # [words, features]
    known: list[Annotation]
    vectors: Tensor | None = None  # [words, layers, width], from a frozen encoder
    targets: Tensor | None = None  # [positions, 4], the root first

    @classmethod
    def of(cls, sentence: Sentence) -> "Example":
        forms = tuple(word.form for word in sentence.words)
        return cls(forms, torch.tensor(list(map(spelling_ids, forms))), annotations(sentence))

    def bare(self) -> "Example":
        return replace(self, known=[Annotation(None, None, None, None)] * len(self.forms))

    @property
    def teaches(self) -> bool:
        return any(part is not None for word in self.known for part in word)

    @property
    def head_count(self) -> int:
        return sum(word.head is not None for word in self.known)


@torch.no_grad()
def encode(
    examples: Sequence[Example], encoder: WordEncoder | None, progress: Progress = silent
) -> None:
    """Give each example its vectors, if the encoder is frozen and so need read it only once."""
    if not (encoder and encoder.is_frozen):
        return
    encoder.eval()
    done, parts = 0, Parts()
    for batch in reading_batches(examples):
        with mixed_precision():
            encoded = parts.each(encoder, [examples[row].forms for row in batch])
        for row, vectors in zip(batch, encoded, strict=True):
            examples[row].vectors = vectors.to("cpu", torch.bfloat16)
        done += len(batch)
        progress("Encoding", done, len(examples))


@dataclass(frozen=True)
class Inventory:
    """`root` is no relation here: it follows from the head."""

    upos: list[str]
    feats: list[str]  # whole bundles, so that every answer is one that the language has
    relations: list[str]

    @classmethod
    def of(cls, examples: Iterable[Example]) -> "Inventory":
        upos, feats, _, relations = zip(*(w for e in examples for w in e.known), strict=True)
        fallbacks = [(upos, "X"), (feats, BLANK), (relations, "dep")]
        return cls(*(sorted(set(seen) - {None}) or [other] for seen, other in fallbacks))

    def with_targets(self, examples: Iterable[Example]) -> list[Example]:
        upos, feats, relations = (
            {name: number for number, name in enumerate(names)} for names in vars(self).values()
        )

        def numbered(word: Annotation) -> list[int]:
            return [
                upos.get(word.upos, UNKNOWN),
                feats.get(word.feats, UNKNOWN),
                UNKNOWN if word.head is None else word.head,
                relations.get(word.relation, UNKNOWN),
            ]

        return [
            replace(example, targets=torch.tensor([[UNKNOWN] * 4, *map(numbered, example.known)]))
            for example in examples
        ]


def reading_batches(examples: Sequence[Example]) -> list[list[int]]:
    return batched([len(example.forms) for example in examples], _WORDS_PER_READING)


def batched(lengths: Sequence[float] | np.ndarray, words: int) -> list[list[int]]:
    """Group positions by length, with about this many words in a group once it is padded."""
    batches: list[list[int]] = []
    for position in np.argsort(lengths, kind="stable").tolist():
        if not batches or (len(batches[-1]) + 1) * lengths[position] > words:
            batches.append([])
        batches[-1].append(position)
    return batches
