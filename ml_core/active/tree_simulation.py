"""Replaying the loop for trees against a finished treebank."""

from collections.abc import Iterator, Sequence

import numpy as np

from ml_core.active.tree_loop import TreeLoop
from ml_core.active.tree_queries import questions, queue_order
from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.catalog.parsing import ParserSettings
from ml_core.catalog.strategies import DEFAULT_STRATEGY
from ml_core.data.trees.sentences import Sentence
from ml_core.metrics.attachment import attachment_scores
from ml_core.parsing.examples import Annotation, Example
from ml_core.parsing.guesses import guesses
from ml_core.parsing.parser import encoder_for
from ml_core.progress import Progress, silent


class TreeSimulation:
    """The pool's trees stand in for informants. The test trees are only ever scored."""

    def __init__(
        self,
        pool: Sequence[Sentence],
        test: Sequence[Sentence],
        source: Sequence[Sentence] = (),
        encoder: str = DEFAULT_ENCODER,
        progress: Progress = silent,
    ) -> None:
        self._settings, self._test = ParserSettings(encoder=encoder), test
        self._encoder = encoder_for(self._settings, progress=progress)
        pool_examples, self._test_examples, self._source = TreeLoop(
            self._settings, self._encoder
        ).examples(pool, test, source, progress=progress)
        self._answers = [e for e in pool_examples if e.head_count == len(e.forms)]

    def run(
        self,
        strategy: str = DEFAULT_STRATEGY,
        budget: int = 4000,
        batch: int = 500,
        seed: int = 0,
        quick: bool = False,
    ) -> Iterator[dict[str, float]]:
        """Yield the heads given so far, and the scores once there is a parser, after each batch.

        With `quick`, an answer gives one doubtful word its head and relation, and no tags.
        """
        loop = TreeLoop(self._settings.model_copy(update={"seed": seed}), self._encoder)
        random = np.random.default_rng(seed)
        pool = [example.bare() for example in self._answers]
        budget, heads = min(budget, sum(len(example.forms) for example in pool)), 0
        while True:
            loop.settle(pool, self._source)
            yield {"heads": heads, **self._scores(loop)}
            if heads >= budget:
                return
            goal = min(budget, (heads // batch + 1) * batch)
            for row, places in _asked(loop, pool, strategy, quick, random):
                heads += self._answer(row, pool[row].known, places)
                if heads >= goal:
                    break

    def _answer(self, row: int, known: list[Annotation], places: list[int] | None) -> int:
        """Reveal the arcs of some words, or everything, and return how many heads were new."""
        before, answers = sum(word.head is not None for word in known), self._answers[row].known
        if places is None:
            known[:] = answers
        for place in places or ():
            known[place] = answers[place]._replace(upos=None, feats=None)
        return sum(word.head is not None for word in known) - before

    def _scores(self, loop: TreeLoop) -> dict[str, float]:
        if not loop.parser:
            return {}
        parsed = loop.parser.parse_examples(self._test, self._test_examples)
        return attachment_scores(self._test, parsed)


def _asked(
    loop: TreeLoop, pool: list[Example], strategy: str, quick: bool, random: np.random.Generator
) -> list[tuple[int, list[int] | None]]:
    """Return the queue: rows, each with its questions or with None for the whole sentence."""
    rows = [row for row, example in enumerate(pool) if example.head_count < len(example.forms)]
    if not loop.parser:
        return [(row, None) for row in random.permutation(rows).tolist()]
    guessed = guesses(loop.parser, [pool[row] for row in rows])
    return [
        (rows[at], questions(guessed[at], pool[rows[at]].known) if quick else None)
        for at in queue_order(guessed, strategy, random)
    ]
