"""Pairing the words of two ways of splitting one text, as the CoNLL 2018 shared task does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ml_core.data.trees.sentences import BLANK, Node, Sentence, letters_of
from ml_core.errors import InputError

ROOT, NO_HEAD = -1, -2


@dataclass(frozen=True)
class Word:
    node: Node
    sentence: int
    head: int  # its place among all the words, or ROOT, or NO_HEAD
    start: int  # of its token, in the text without its spaces
    end: int
    is_part: bool  # of a multiword token


def words_of(sentences: Sequence[Sentence]) -> list[Word]:
    found: list[Word] = []
    end = 0
    for number, sentence in enumerate(sentences):
        words = sentence.words
        places = {word.id: len(found) + place for place, word in enumerate(words)}
        heads = {**places, "0": ROOT, BLANK: NO_HEAD}
        for token in sentence.tokens():
            start, end = end, end + len("".join(token.form.split()))
            first, _, last = token.id.partition("-")
            found += [
                Word(word, number, heads.get(word.head, NO_HEAD), start, end, token.is_multiword)
                for word in words[int(first) - 1 : int(last or first)]
            ]
    return found


def aligned(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> dict[int, int]:
    """Return, for each gold word that has one, the place of the same word among those parsed."""
    if letters_of(gold) != letters_of(parsed):
        raise InputError("the parsed sentences do not spell the same text as the gold ones.")
    ours, theirs = words_of(gold), words_of(parsed)
    pairs: dict[int, int] = {}
    for left, right in _stretches(ours, theirs):
        if any(ours[at].is_part for at in left) or any(theirs[at].is_part for at in right):
            # The parts of a token have no places of their own, so they go by their forms.
            wanted, given = (
                [side[at].node.form.lower() for at in span]
                for side, span in ((ours, left), (theirs, right))
            )
            matcher = SequenceMatcher(None, wanted, given, autojunk=False)
            for a, b, size in matcher.get_matching_blocks():
                pairs.update(zip(left[a : a + size], right[b : b + size], strict=True))
        elif len(left) == len(right) == 1:
            pairs[left[0]] = right[0]
    return pairs


def _stretches(ours: list[Word], theirs: list[Word]) -> Iterator[tuple[range, range]]:
    """Cut both lists wherever both have a token's end."""
    cuts = [{word.end: place + 1 for place, word in enumerate(side)} for side in (ours, theirs)]
    left = right = 0
    for end in sorted(cuts[0].keys() & cuts[1].keys()):
        yield range(left, cuts[0][end]), range(right, cuts[1][end])
        left, right = cuts[0][end], cuts[1][end]
