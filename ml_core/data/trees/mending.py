"""Faults that need no person: what a finished tree lacks only to stand in a valid file."""

import unicodedata
from collections.abc import Iterable, Iterator

from ml_core.data.trees.sentences import BLANK, Node, Sentence


def mended(sentence: Sentence, spare_id: str, is_enhanced: bool = False) -> Sentence:
    """Make it NFC, and give it an id and a text. A sound sentence comes back as it is.

    In an enhanced sentence or file, a word with no enhanced arcs gets its basic one.
    """
    nodes = [Node(*_composed("\t".join(node)).split("\t")) for node in sentence.nodes]
    if is_enhanced or sentence.is_enhanced:
        nodes = [_with_enhanced_arc(node) for node in nodes]
    result = Sentence(nodes, list(map(_composed, sentence.comments)), sentence.line)
    if not result.id:
        result.set_value("sent_id", spare_id)
    if not any(result.values("text")):
        result.set_value("text", result.spelled_out())
    return result


def as_one_file(
    sentences: Iterable[Sentence], is_enhanced: bool, taken_ids: set[str]
) -> Iterator[Sentence]:
    """Mend sentences from any number of files, and number apart the ids that they share."""
    parallel_ids: set[str] = set()
    for sentence in sentences:
        result = mended(sentence, f"s{len(taken_ids) + 1}", is_enhanced)
        wanted = free = result.id or ""
        while free in taken_ids:
            free = f"{wanted}-{len(taken_ids) + 1}" if free == wanted else free + "x"
        if free != wanted:
            result.set_value("sent_id", free)
        taken_ids.add(free)
        for parallel_id in result.values("parallel_id"):
            if parallel_id in parallel_ids:
                result.set_value("parallel_id", None)
            parallel_ids.add(parallel_id)
        yield result


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _with_enhanced_arc(node: Node) -> Node:
    if node.deps != BLANK or BLANK in (node.head, node.deprel):
        return node
    return node._replace(deps=f"{node.head}:{node.deprel}")
