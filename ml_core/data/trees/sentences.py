"""A sentence as CoNLL-U has it. Fields stay text, so what is not edited is written back as read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

BLANK = "_"


class Node(NamedTuple):
    """A word (`3`), a multiword token (`3-4`) or an empty node (`3.1`)."""

    id: str
    form: str
    lemma: str = BLANK
    upos: str = BLANK
    xpos: str = BLANK
    feats: str = BLANK
    head: str = BLANK
    deprel: str = BLANK
    deps: str = BLANK
    misc: str = BLANK

    @property
    def is_word(self) -> bool:
        return self.id.isdigit()

    @property
    def is_multiword(self) -> bool:
        return "-" in self.id

    @property
    def is_empty(self) -> bool:
        return "." in self.id

    @property
    def has_space_after(self) -> bool:
        return "SpaceAfter=No" not in self.misc.split("|")


@dataclass(slots=True)
class Sentence:
    nodes: list[Node]
    comments: list[str] = field(default_factory=list)  # whole lines, with their "#"
    line: int = field(default=0, compare=False)  # where it begins in its file

    @property
    def words(self) -> list[Node]:
        return [node for node in self.nodes if node.is_word]

    def tokens(self) -> Iterator[Node]:
        """Yield what is written: multiword tokens, and the words outside them."""
        covered = 0
        for node in self.nodes:
            if node.is_multiword:
                covered = int(node.id.partition("-")[2])
                yield node
            elif node.is_word and int(node.id) > covered:
                yield node

    def values(self, key: str) -> list[str]:
        """Return the value of each `# key = value` comment."""
        parts = (comment[1:].partition("=") for comment in self.comments)
        return [value.strip() for name, equals, value in parts if equals and name.strip() == key]

    @property
    def id(self) -> str | None:
        return next(iter(self.values("sent_id")), None)

    @property
    def text(self) -> str:
        return next(iter(self.values("text")), "") or self.spelled_out()

    def spelled_out(self) -> str:
        return "".join(t.form + " " * t.has_space_after for t in self.tokens()).rstrip(" ")

    def line_of(self, position: int) -> int:
        return self.line + len(self.comments) + position
