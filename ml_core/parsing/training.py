"""The `parser` method: learning from whole and partial trees, of one treebank or several."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ml_core.catalog.parsing import ParserSettings
from ml_core.data.trees.sentences import Sentence
from ml_core.errors import InputError
from ml_core.metrics.attachment import attachment_scores
from ml_core.nn import training
from ml_core.nn.loading import device
from ml_core.parsing.examples import UNKNOWN, Example, Inventory, annotations, batched
from ml_core.parsing.parser import Parser
from ml_core.progress import Progress, silent

_WORDS_PER_BATCH = 400
_MIN_BATCHES = 8  # an epoch, or a few dozen trees would get too few steps
_RATE, _SPELLING_RATE, _ENCODER_RATE = 3e-3, 1e-2, 3e-5
_SMOOTHING = 0.05
_FEATS_WEIGHT = 0.5
_MIN_SOURCE_TREES = 300  # an epoch, beside a smaller target treebank


class _ParsingObjective:
    def __init__(
        self,
        parser: Parser,
        train: Sequence[Sentence],
        source: Sequence[Sentence],
        dev: Sequence[Sentence],
        progress: Progress,
    ) -> None:
        self.model, self._dev = parser, dev
        examples = parser.examples([*train, *source, *dev], progress)
        for example, targets in zip(
            examples, parser.inventory.targets([*train, *source]), strict=False
        ):
            example.targets = targets
        ends = len(train), len(train) + len(source)
        self._train, self._source = examples[: ends[0]], examples[ends[0] : ends[1]]
        self._dev_examples = examples[ends[1] :]

    def parameter_groups(self) -> list[dict[str, Any]]:
        network, encoder = self.model.network, self.model.encoder
        rest = [p for p in network.parameters() if p is not network.spelling.weight]
        tuned = [p for p in encoder.parameters() if p.requires_grad] if encoder else []
        rates = [(rest, _RATE), ([network.spelling.weight], _SPELLING_RATE), (tuned, _ENCODER_RATE)]
        return [{"params": group, "lr": rate} for group, rate in rates if group]

    def batches(self, random: np.random.Generator) -> list[list[Example]]:
        # A fresh share of the source each time, so that a large one cannot drown the target.
        share = max(len(self._train), _MIN_SOURCE_TREES) if self._train else len(self._source)
        borrowed = random.permutation(len(self._source))[:share]
        epoch = self._train + [self._source[row] for row in borrowed]
        lengths = [len(example.forms) for example in epoch] + 3 * random.random(len(epoch))
        batches = batched(lengths, min(_WORDS_PER_BATCH, lengths.sum() // _MIN_BATCHES))
        return [[epoch[row] for row in batches[b]] for b in random.permutation(len(batches))]

    def loss(self, batch: list[Example]) -> Tensor:
        """Each word answers for itself, so a gap in a tree costs only that word."""
        padded = pad_sequence([e.targets for e in batch], batch_first=True, padding_value=UNKNOWN)
        upos, feats, heads, relations = padded.to(device()).unbind(dim=2)
        reading = self.model(batch)
        relation_scores = self.model.network.relations(reading, heads.clamp_min(0))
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
        parsed = self.model.parse_examples(self._dev, self._dev_examples)
        return attachment_scores(self._dev, parsed)["las"]


def _surprise(scores: Tensor, targets: Tensor, smoothing: float = _SMOOTHING) -> Tensor:
    return functional.cross_entropy(
        scores.flatten(0, 1), targets.flatten(), reduction="sum", label_smoothing=smoothing
    )


def train_parser(
    train: Sequence[Sentence] = (),
    source: Sequence[Sentence] = (),
    dev: Sequence[Sentence] = (),
    progress: Progress = silent,
    **settings: Any,
) -> Parser:
    """Train on the target's trees and other languages'. `dev` chooses the epoch to keep."""
    chosen = ParserSettings(**settings)
    train, source = ([s for s in group if _teaches(s)] for group in (train, source))
    if not (train or source):
        raise InputError("there are no trees to learn from. Give CoNLL-U as --train or --source.")
    with training.seeded(chosen.seed):
        parser = Parser.untrained(chosen, Inventory.of([*train, *source]), progress=progress)
    objective = _ParsingObjective(parser, train, source, dev, progress)
    training.train(objective, training.Schedule(chosen.epochs), chosen.seed, progress)
    return parser


def _teaches(sentence: Sentence) -> bool:
    return any(part is not None for word in annotations(sentence) for part in word)
