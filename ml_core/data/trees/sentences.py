"""A sentence as CoNLL-U has it. Fields stay text, so what is not edited is written back as read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

BLANK = "_"
_BREAK = re.compile(r"#\s*(newdoc|newpar)\b(?!:)")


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
    def universal_relation(self) -> str:
        return self.deprel.partition(":")[0]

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
        return [line.partition("=")[2].strip() for line in self.comments if _key(line) == key]

    def ends_in_space(self, key: str) -> bool:
        return any(line[-1].isspace() for line in self.comments if _key(line) == key)

    def set_value(self, key: str, value: str | None) -> None:
        """Leave one `# key = value` comment, where the first one stood; with None, leave none."""
        keys = list(map(_key, self.comments))
        place = keys.index(key) if key in keys else len(keys)
        self.comments = [line for line in self.comments if _key(line) != key]
        self.comments[place:place] = [] if value is None else [f"# {key} = {value}"]

    @property
    def breaks(self) -> list[str | None]:
        """Say of each comment whether it is a "newdoc" or a "newpar"."""
        return [match and match[1] for match in map(_BREAK.match, self.comments)]

    @property
    def last_token(self) -> Node:
        return list(self.tokens())[-1]

    @property
    def is_enhanced(self) -> bool:
        return any(node.deps != BLANK or node.is_empty for node in self.nodes)

    @property
    def id(self) -> str | None:
        return next(iter(self.values("sent_id")), None)

    @property
    def text(self) -> str:
        return next(iter(self.values("text")), "") or self.spelled_out()

    def spelled_out(self) -> str:
        return "".join(t.form + " " * t.has_space_after for t in self.tokens()).rstrip(" ")

    def letters(self) -> str:
        """Return the text without its spaces, which no splitting or merging changes."""
        return "".join("".join(token.form for token in self.tokens()).split())

    def line_of(self, position: int) -> int:
        return self.line + len(self.comments) + position


def letters_of(sentences: Iterable[Sentence]) -> str:
    return "".join(sentence.letters() for sentence in sentences)


def _key(comment: str) -> str | None:
    name, equals, _ = comment[1:].partition("=")
    return name.strip() if equals else None
