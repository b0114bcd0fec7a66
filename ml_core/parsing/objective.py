"""What the training loop needs to teach a parser, from whole trees and partial ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ml_core.data.trees.sentences import Sentence
from ml_core.metrics.attachment import attachment_scores
from ml_core.nn.loading import device
from ml_core.parsing.examples import UNKNOWN, Example, batched
from ml_core.parsing.parser import Parser

_WORDS_PER_BATCH = 400
_MIN_BATCHES = 8  # a pass over all the trees, or a few dozen would get too few steps
_RATE, _SPELLING_RATE, _ENCODER_RATE = 3e-3, 1e-2, 3e-5
_JITTER = 3  # words added to lengths at random, so that batches differ between epochs
_SMOOTHING = 0.05
_FEATS_WEIGHT = 0.5


@dataclass(frozen=True)
class Draw:
    """Examples of which every epoch takes a fresh share."""

    examples: Sequence[Example]
    share: int


class ParsingObjective:
    """An epoch holds all of `staple`, and a share of each draw. `pace` scales the rate."""

    def __init__(
        self,
        parser: Parser,
        staple: Sequence[Example],
        draws: Sequence[Draw] = (),
        dev: Sequence[Sentence] = (),
        pace: float = 1,
    ) -> None:
        self._parser, self._pace = parser, pace
        self.model: nn.Module = parser
        self._staple = parser.inventory.with_targets(staple)
        self._draws = [Draw(parser.inventory.with_targets(d.examples), d.share) for d in draws]
        self._dev, self._dev_examples = dev, parser.examples(dev)
        everything = [*staple, *(example for draw in draws for example in draw.examples)]
        words = sum(len(example.forms) + _JITTER / 2 for example in everything)
        self._words_per_batch = min(_WORDS_PER_BATCH, int(words) // _MIN_BATCHES)

    def parameter_groups(self) -> list[dict[str, Any]]:
        network, encoder = self._parser.network, self._parser.encoder
        rest = [p for p in network.parameters() if p is not network.spelling.weight]
        tuned = [p for p in encoder.parameters() if p.requires_grad] if encoder else []
        rates = [
            (rest, self._pace * _RATE),
            ([network.spelling.weight], self._pace * _SPELLING_RATE),
            (tuned, _ENCODER_RATE),
        ]
        return [{"params": group, "lr": rate} for group, rate in rates if group]

    def batches(self, random: np.random.Generator) -> list[list[Example]]:
        epoch = self._staple + [
            draw.examples[row]
            for draw in self._draws
            for row in random.permutation(len(draw.examples))[: draw.share]
        ]
        lengths = [len(example.forms) for example in epoch] + _JITTER * random.random(len(epoch))
        batches = batched(lengths, self._words_per_batch)
        return [[epoch[row] for row in batches[b]] for b in random.permutation(len(batches))]

    def loss(self, batch: list[Example]) -> Tensor:
        """Each word answers for itself, so a gap in a tree costs only that word."""
        padded = pad_sequence([e.targets for e in batch], batch_first=True, padding_value=UNKNOWN)
        upos, feats, heads, relations = padded.to(device()).unbind(dim=2)
        reading = self._parser(batch)
        relation_scores = self._parser.network.relations(reading, heads.clamp_min(0))
        total = (
            _surprise(reading.arcs, heads, smoothing=0)
            + _surprise(relation_scores, relations)
            + _surprise(reading.upos, upos)
            + _FEATS_WEIGHT * _surprise(reading.feats, feats)
        )
        return total / _WORDS_PER_BATCH

    def dev_score(self) -> float | None:
        if not self._dev:
            return None
        parsed = self._parser.parse_examples(self._dev, self._dev_examples)
        return attachment_scores(self._dev, parsed)["las"]


def _surprise(scores: Tensor, targets: Tensor, smoothing: float = _SMOOTHING) -> Tensor:
    return functional.cross_entropy(
        scores.flatten(0, 1), targets.flatten(), reduction="sum", label_smoothing=smoothing
    )
