"""Two people's trees of one text, word by word."""

from collections.abc import Sequence
from typing import NamedTuple

from ml_core.data.trees.sentences import Node, Sentence, letters_of
from ml_core.metrics.word_alignment import ROOT, aligned, words_of


class WordPair(NamedTuple):
    ours: Node
    theirs: Node | None  # None where they cut the text differently
    same_head: bool

    @property
    def same_relation(self) -> bool:
        """Subtypes do not count, as in LAS."""
        return bool(self.theirs and self.ours.universal_relation == self.theirs.universal_relation)

    @property
    def same_tag(self) -> bool:
        return bool(self.theirs and self.ours.upos == self.theirs.upos)


def word_pairs(ours: Sequence[Sentence], theirs: Sequence[Sentence]) -> list[WordPair]:
    """Return a pair for each of our words. Texts that are spelled differently share none."""
    places = aligned(ours, theirs) if letters_of(ours) == letters_of(theirs) else {}
    others, heads = words_of(theirs), {**places, ROOT: ROOT}
    return [
        WordPair(
            word.node, others[places[at]].node, others[places[at]].head == heads.get(word.head)
        )
        if at in places
        else WordPair(word.node, None, False)
        for at, word in enumerate(words_of(ours))
    ]
