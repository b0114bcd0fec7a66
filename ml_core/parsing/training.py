"""The `parser` method: learning from whole and partial trees, of one treebank or several."""

from collections.abc import Sequence
from typing import Any

from ml_core.catalog.parsing import ParserSettings
from ml_core.data.trees.sentences import Sentence
from ml_core.errors import InputError
from ml_core.nn import training
from ml_core.parsing.examples import Example, Inventory, encode
from ml_core.parsing.objective import Draw, ParsingObjective
from ml_core.parsing.parser import Parser, encoder_for
from ml_core.progress import Progress, silent

TUNING_EPOCHS = 10  # enough to fine-tune under a network that is already trained
_MIN_SOURCE_TREES = 300  # an epoch, beside a smaller target treebank
_PACE_OF_A_TRAINED_NETWORK = 0.2


def train_parser(
    train: Sequence[Sentence] = (),
    source: Sequence[Sentence] = (),
    dev: Sequence[Sentence] = (),
    progress: Progress = silent,
    start: Parser | None = None,
    **settings: Any,
) -> Parser:
    """Train on the target's trees and other languages'. `dev` chooses the epoch to keep.

    `start` is a parser over the same kind of encoder, whose network is trained further.
    """
    chosen = ParserSettings(**settings)
    own, borrowed = ([e for e in map(Example.of, group) if e.teaches] for group in (train, source))
    if not (own or borrowed):
        raise InputError("there are no trees to learn from. Give CoNLL-U as --train or --source.")
    encoder = encoder_for(chosen, progress=progress)
    encode(own + borrowed, encoder, progress)
    with training.seeded(chosen.seed):
        parser = Parser(chosen, Inventory.of(own + borrowed), encoder)
    if start:
        parser.inherit(start.network.state_dict(), start.inventory)
    # A fresh share of the source each epoch, so that a large one cannot drown the target.
    draw = Draw(borrowed, max(len(own), _MIN_SOURCE_TREES) if own else len(borrowed))
    pace = _PACE_OF_A_TRAINED_NETWORK if start else 1
    objective = ParsingObjective(parser, own, [draw], dev, pace)
    training.train(objective, training.Schedule(chosen.epochs), chosen.seed, progress)
    return parser
