"""Faults that need no person: what a finished tree lacks only to stand in a valid file."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from ml_core.data.trees.sentences import BLANK, Node, Sentence


def mended(sentence: Sentence, spare_id: str, is_enhanced: bool = False) -> Sentence:
    """Make it NFC, and give it an id and a text. A sound sentence comes back as it is.

    In an enhanced sentence or file, a word with no enhanced arcs gets its basic one.
    """
    nodes = [Node(*_composed("\t".join(node)).split("\t")) for node in sentence.nodes]
    if is_enhanced or sentence.is_enhanced:
        nodes = [_with_enhanced_arc(node) for node in nodes]
    result = Sentence(nodes, list(map(_composed, sentence.comments)), sentence.line)
    kinds = result.breaks
    numbered = enumerate(zip(result.comments, kinds, strict=True))
    result.comments = [line for at, (line, kind) in numbered if not kind or kind not in kinds[:at]]
    for key, value in ("sent_id", result.id or spare_id), ("text", result.text):
        if not any(result.values(key)) or result.ends_in_space(key):
            result.set_value(key, value)
    return result


def as_one_file(
    sentences: Iterable[Sentence], is_enhanced: bool, taken_ids: set[str]
) -> Iterator[Sentence]:
    """Mend sentences that were not neighbours, and number apart the ids that they share."""
    parallels: dict[str, tuple[int, ...]] = {}
    for sentence, following in pairwise(chain(sentences, [Sentence([])])):
        result = mended(sentence, f"s{len(taken_ids) + 1}", is_enhanced)
        wanted = free = result.id or ""
        while free in taken_ids:
            free = f"{wanted}-{len(taken_ids) + 1}" if free == wanted else free + "x"
        if free != wanted:
            result.set_value("sent_id", free)
        taken_ids.add(free)
        if not all(_comes_next(value, parallels) for value in result.values("parallel_id")):
            result.set_value("parallel_id", None)
        if any(following.breaks) and not (last := result.last_token).has_space_after:
            misc = "|".join(entry for entry in last.misc.split("|") if entry != "SpaceAfter=No")
            result.nodes[result.nodes.index(last)] = last._replace(misc=misc or BLANK)
        yield result


def _comes_next(parallel_id: str, seen: dict[str, tuple[int, ...]]) -> bool:
    """A file's `alt` and `part` numbers for one sentence must count up from 1, with no gap."""
    corpus, sentence, suffix, *_ = [*parallel_id.split("/"), "", ""]
    found = dict(re.findall(r"(alt|part)(\d+)", suffix))
    numbers, name = (int(found.get("alt", 0)), int(found.get("part", 0))), f"{corpus}/{sentence}"
    last = seen.get(name)
    expected = tuple(n and n + 1 for n in last) if last else tuple(min(1, n) for n in numbers)
    if numbers != expected or numbers == last:
        return False
    seen[name] = numbers
    return True


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _with_enhanced_arc(node: Node) -> Node:
    if node.deps != BLANK or BLANK in (node.head, node.deprel):
        return node
    return node._replace(deps=f"{node.head}:{node.deprel}")
