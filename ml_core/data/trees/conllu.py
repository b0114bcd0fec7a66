"""Reading and writing CoNLL-U.

A file is refused only when its lines do not say which words there are. Faults in the annotation
are for `checks` to flag, since a person can mend those one tree at a time.
"""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from ml_core.data.delimited import bounded_lines
from ml_core.data.limits import MAX_SENTENCE_LINES
from ml_core.data.tables import Row, RowError, Table
from ml_core.data.trees.sentences import Node, Sentence

EXTENSION = ".conllu"
EXTENSIONS = (EXTENSION, ".conll")
_NUMBER = "[1-9][0-9]{0,5}"
_ID = re.compile(rf"{_NUMBER}(-{_NUMBER})?|(0|{_NUMBER})\.{_NUMBER}")
_OPENING = re.compile(rb"(\xef\xbb\xbf)?(\s*#.*\n)*+\s*1(-\d+)?(?=.*\t_\s)(\t[^\t\n]+){9}\n")


def opens_as_trees(start: bytes) -> bool:
    """Recognise CoNLL-U that was pasted, or saved as plain text."""
    return bool(_OPENING.match(start))


def parse(stream: TextIO) -> Iterator[Sentence]:
    """Yield each sentence. Spare empty lines, and a missing last one, do no harm."""
    sentence = Sentence([])
    for number, ended in enumerate(chain(bounded_lines(stream), [""]), start=1):
        line = ended.removesuffix("\n")
        if not line.strip():
            if sentence.line:
                _check_ids(sentence)
                yield sentence
                sentence = Sentence([])
            continue
        sentence.line = sentence.line or number
        if number - sentence.line >= MAX_SENTENCE_LINES:
            raise RowError(number, f"this sentence has over {MAX_SENTENCE_LINES:,} lines.")
        if not line.startswith("#"):
            sentence.nodes.append(_node(line, number))
        elif sentence.nodes:
            problem = "a comment stands among the words. Move it up, or put an empty line above it."
            raise RowError(number, problem)
        else:
            sentence.comments.append(line)


def _node(line: str, number: int) -> Node:
    fields = line.split("\t")
    if len(fields) < len(Node._fields) or "".join(fields[len(Node._fields) :]).strip():
        raise RowError(
            number, f"a word needs 10 fields with tabs between them, and this has {len(fields)}."
        )
    node = Node(*fields[: len(Node._fields)])
    if "" in node:
        name = Node._fields[node.index("")].upper()
        raise RowError(number, f"{name} is empty. Write _ for a field with no value.")
    if not _ID.fullmatch(node.id):
        raise RowError(number, f'"{node.id[:20]}" is not an ID such as 3, 3-4 or 3.1.')
    return node


def _check_ids(sentence: Sentence) -> None:
    count = len(sentence.words)
    if not count:
        problem = "no words follow here. Remove these lines, or the empty line below them."
        raise RowError(sentence.line, problem)
    word = empty_nodes = covered = opened = 0
    for position, node in enumerate(sentence.nodes):
        problem = ""
        if node.is_word:
            word, empty_nodes = word + 1, 0
            if node.id != str(word):
                cure = "Put an empty line above it" if node.id == "1" else "Renumber the words"
                problem = f"word {word} should come here, not {node.id}. {cure}."
        elif node.is_empty:
            empty_nodes += 1
            if node.id != f"{word}.{empty_nodes}" or opened > word:
                problem = f"the empty node {node.id} is out of order. Put it after its word."
        else:
            opened, last = map(int, node.id.split("-"))
            if opened != word + 1:
                problem = f"the token {node.id} must stand just before word {opened}."
            elif not covered < opened <= last <= count:
                problem = f"the token {node.id} must span words that exist, and no other token's."
            covered = last
        if problem:
            raise RowError(sentence.line_of(position), problem)


def as_table(stream: TextIO) -> Table:
    """Give each sentence's id and text, for the formats that hold no trees."""
    rows = (
        Row(sentence.line, {"text": sentence.text} | ({"id": sentence.id} if sentence.id else {}))
        for sentence in parse(stream)
    )
    return Table(["id", "text"], rows)


def loads(text: str) -> list[Sentence]:
    return list(parse(io.StringIO(text)))


def dumps(sentences: Iterable[Sentence]) -> str:
    return "".join(chunks(sentences))


def chunks(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        yield "\n".join([*sentence.comments, *map("\t".join, sentence.nodes), "", ""])
