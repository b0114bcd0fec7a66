"""The fast loop for trees: one parser that goes on learning, in turns of bounded length.

Training from the start takes minutes, so a turn dwells on the trees that are new, beside a share
of the old ones. The workers and `simulate` both run this code.
"""

import math
from collections.abc import Sequence

from ml_core.catalog.parsing import ParserSettings
from ml_core.data.text import digest
from ml_core.data.trees.sentences import Sentence
from ml_core.nn import training
from ml_core.nn.word_encoder import WordEncoder
from ml_core.parsing.examples import Example, Inventory, encode
from ml_core.parsing.objective import Draw, ParsingObjective
from ml_core.parsing.parser import Parser
from ml_core.progress import Progress, silent

WORDS_PER_TURN = 150_000
_PASSES, _SOURCE_PASSES = 40, 12  # over a tree, before it counts as learned
_MIN_REPLAYED = 40  # old trees an epoch
_SLOWEST_PACE = 0.1
_MIN_HEADS = 30  # with fewer, a suggestion costs more to correct than it saves


class TreeLoop:
    def __init__(self, settings: ParserSettings, encoder: WordEncoder | None) -> None:
        self.settings, self.encoder = settings, encoder
        self.parser: Parser | None = None
        self.passes: dict[int, int] = {}  # how often each tree has been trained on, by its key
        self.is_settled = True  # further turns have nothing left to do
        self._encoded: dict[tuple[str, ...], Example] = {}

    def examples(
        self, *groups: Sequence[Sentence], progress: Progress = silent
    ) -> list[list[Example]]:
        """Prepare sentences, encoding only those that the call before this did not have."""
        prepared = [[Example.of(sentence) for sentence in group] for group in groups]
        wanted = {e.forms: self._encoded.get(e.forms, e) for group in prepared for e in group}
        new = [example for forms, example in wanted.items() if forms not in self._encoded]
        encode(new, self.encoder, progress)
        self._encoded = wanted
        for example in (example for group in prepared for example in group):
            example.vectors = wanted[example.forms].vectors
        return prepared

    def unlearn(self, sentences: Sequence[Sentence]) -> None:
        """Start afresh if any of these trees was trained on: nothing less would forget it."""
        if any(_key(Example.of(sentence)) in self.passes for sentence in sentences):
            self.parser, self.passes = None, {}

    def turn(
        self, train: Sequence[Example], source: Sequence[Example] = (), progress: Progress = silent
    ) -> None:
        own, borrowed = ([(_key(e), e) for e in group if e.teaches] for group in (train, source))
        everything = [example for _, example in own + borrowed]
        if sum(example.head_count for example in everything) < _MIN_HEADS:
            self.parser, self.passes, self.is_settled = None, {}, True
            return
        self.passes = {key: self.passes.get(key, 0) for key, _ in own + borrowed}
        if due := self._due(own, borrowed):
            staple = [example for key, example in own + borrowed if key in due]
            share = max(len(staple), _MIN_REPLAYED)
            draws = [
                Draw([e for k, e in group if k not in due], share) for group in (own, borrowed)
            ]
            # A few new trees must not shake what many have taught.
            news = sum(e.head_count * due[k] / _PASSES for k, e in own + borrowed if k in due)
            whole = sum(example.head_count for example in everything)
            pace = max(_SLOWEST_PACE, math.sqrt(news / whole)) if self.parser else 1
            epochs = _epochs(staple, draws, max(due.values()))
            seed = self.settings.seed + sum(self.passes.values())
            parser = self._successor(Inventory.of(everything), seed)
            objective = ParsingObjective(parser, staple, draws, pace=pace)
            training.train(objective, training.Schedule(epochs), seed, progress)
            self.parser = parser
            self.passes.update({key: self.passes[key] + epochs for key in due})
        self.is_settled = not self._due(own, borrowed)

    def settle(
        self, train: Sequence[Example], source: Sequence[Example] = (), progress: Progress = silent
    ) -> None:
        """Take turns until every tree is learned."""
        self.turn(train, source, progress)
        while not self.is_settled:
            self.turn(train, source, progress)

    def _due(
        self, own: list[tuple[int, Example]], borrowed: list[tuple[int, Example]]
    ) -> dict[int, int]:
        """Return the passes still owed to each tree. The target's trees go before the source's."""
        for group, needed in (own, _PASSES), (borrowed, _SOURCE_PASSES):
            if due := {k: needed - self.passes[k] for k, _ in group if self.passes[k] < needed}:
                return due
        return {}

    def _successor(self, inventory: Inventory, seed: int) -> Parser:
        """Return a copy to train, so that a turn that is cancelled changes nothing."""
        with training.seeded(seed):
            parser = Parser(self.settings, inventory, self.encoder)
        if self.parser:
            parser.inherit(self.parser.network.state_dict(), self.parser.inventory)
        return parser


def _key(example: Example) -> int:
    return digest(repr((example.forms, example.known)))


def _epochs(staple: list[Example], draws: list[Draw], wanted: int) -> int:
    words = sum(
        min(1, draw.share / len(draw.examples)) * sum(len(e.forms) for e in draw.examples)
        for draw in (Draw(staple, len(staple)), *draws)
        if draw.examples
    )
    return max(1, min(wanted, int(WORDS_PER_TURN / words)))
