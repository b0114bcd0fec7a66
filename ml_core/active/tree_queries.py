"""Which sentences to ask about, which of their words, and which finished arcs to question."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml_core.catalog.strategies import DOUBTFUL
from ml_core.parsing.examples import Annotation, Example
from ml_core.parsing.guesses import Guess, guesses
from ml_core.parsing.parser import Parser

_WORDS_TO_START = 3  # what taking up any sentence costs, or fragments would fill the queue
_TWICE_AS_SLOW = 100  # the length at which a word's head takes twice as long to find
_SHARE_ASKED = 0.25
_MOST_ASKED = 6
_SURE = 0.3


def queue_order(
    guessed: Sequence[Sequence[Guess]], strategy: str, random: np.random.Generator
) -> list[int]:
    """Order sentences by the errors that annotating them should mend, for each word read."""
    if strategy == "random":
        return random.permutation(len(guessed)).tolist()
    gains = [sum(g.doubt for g in words) / _effort(len(words)) for words in guessed]
    return np.argsort(np.negative(gains), kind="stable").tolist()


def _effort(words: int) -> float:
    return _WORDS_TO_START + words * (1 + words / _TWICE_AS_SLOW)


def questions(words: Sequence[Guess], known: Sequence[Annotation]) -> list[int]:
    """Return the places of the few headless words that are most in doubt, in reading order."""
    headless = [place for place, word in enumerate(known) if word.head is None]
    doubted = sorted(headless, key=lambda place: -words[place].doubt)
    most = min(_MOST_ASKED, math.ceil(_SHARE_ASKED * len(words)))
    return sorted(doubted[:1] + [p for p in doubted[1:most] if words[p].doubt >= DOUBTFUL])


class Dispute(NamedTuple):
    doubt: float  # the parser's, of its own answer
    row: int
    place: int
    head: int
    relation: str


def disputes(parser: Parser, examples: Sequence[Example]) -> list[Dispute]:
    """Return the arcs that the parser is sure should be otherwise, the surest first."""
    blind = [example.bare() for example in examples]
    return sorted(
        Dispute(guess.doubt, row, place, guess.head, guess.relations[0])
        for row, words in enumerate(guesses(parser, blind))
        for place, (guess, known) in enumerate(zip(words, examples[row].known, strict=True))
        if guess.doubt < _SURE and known.head is not None and differ(guess, known)
    )


def differ(guess: Guess, known: Annotation) -> bool:
    said, given = guess.relations[0], known.relation or guess.relations[0]
    return guess.head != known.head or said.partition(":")[0] != given.partition(":")[0]
