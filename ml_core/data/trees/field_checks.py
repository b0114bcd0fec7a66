"""The rules that one line of CoNLL-U must keep, whatever the other lines say."""

import functools
import unicodedata
from collections.abc import Container, Iterator

import regex

from ml_core.data.trees.inventory import ENHANCED_RELATIONS, RELATIONS, UPOS
from ml_core.data.trees.sentences import BLANK, Node

_FEATURE = regex.compile(
    r"([A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?)=([A-Z0-9][A-Za-z0-9]*(?:,[A-Z0-9][A-Za-z0-9]*)*)"
)
_RELATION = regex.compile(r"[a-z]+(:[a-z]+)?")
# After the subtype may come a case marker in any script, and then a morphological case.
_MARKER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
_ENHANCED_RELATION = regex.compile(rf"[a-z]+(:[a-z]+)?(:{_MARKER}(_{_MARKER})*)?(:[a-z]+)?")
_ENHANCED_HEAD = regex.compile(r"[0-9]{1,6}(\.[0-9]{1,6})?")
_STRAY_SPACE = regex.compile(r"^\s|\s$|\s\s")
_MAY_HOLD_SPACES = ("form", "lemma", "misc")
_SINGLE_ATTRIBUTES = (
    "SpaceAfter",
    "Lang",
    "Gloss",
    "Translit",
    "LTranslit",
    "LId",
    "LDeriv",
    "Ref",
)


def field_faults(node: Node) -> Iterator[str]:
    line = "\t".join(node)
    if not unicodedata.is_normalized("NFC", line):
        yield "this line is not in Unicode's normal form NFC."
    if line.split() != list(node):
        yield from _space_faults(node)
    if node.misc != BLANK:
        yield from _misc_faults(node.misc.split("|"))
    if node.is_multiword:
        annotation = {node.lemma, node.upos, node.xpos, node.head, node.deprel, node.deps}
        if annotation != {BLANK} or node.feats not in (BLANK, "Typo=Yes"):
            yield "a multiword token has only a FORM and MISC. Annotate its words."
        return
    if node.is_empty and (node.head, node.deprel) != (BLANK, BLANK):
        yield "an empty node has its heads in DEPS alone."
    if node.upos != BLANK and node.upos not in UPOS:
        yield f'"{node.upos}" is not a universal part of speech.'
    if node.deprel != BLANK and not _is_relation(node.deprel, _RELATION, RELATIONS):
        yield f'"{node.deprel}" is not a universal relation, or one with a subtype.'
    if cause := _feature_fault(node.feats):
        yield cause
    yield from _enhanced_faults(node)


def _space_faults(node: Node) -> Iterator[str]:
    for name, value in zip(Node._fields, node, strict=True):
        is_allowed = name in _MAY_HOLD_SPACES and not (node.is_multiword and name == "form")
        if _STRAY_SPACE.search(value) or (not is_allowed and value.split() != [value]):
            yield f"{name.upper()} has a stray space."


def _misc_faults(entries: list[str]) -> Iterator[str]:
    names = [entry.partition("=")[0] for entry in entries]
    for name in _SINGLE_ATTRIBUTES:
        if names.count(name) > 1:
            yield f"MISC gives {name} more than once."
    if "NoSpaceAfter" in names or ("SpaceAfter" in names and "SpaceAfter=No" not in entries):
        yield "mark a missing space with SpaceAfter=No, and a space with nothing."


def _is_relation(relation: str, shape: regex.Pattern[str], universal: Container[str]) -> bool:
    return relation.partition(":")[0] in universal and bool(shape.fullmatch(relation))


@functools.lru_cache(maxsize=4096)
def _feature_fault(features: str) -> str | None:
    entries = [] if features == BLANK else features.split("|")
    names = set()
    for entry in entries:
        if not (match := _FEATURE.fullmatch(entry)):
            return f'"{entry}" is not a feature such as Case=Nom or Number[psor]=Sing.'
        values = match[2].split(",")
        if match[1] in names or values != sorted(dict.fromkeys(values), key=str.lower):
            return f"give {match[1]} once, with each value once and in alphabetical order."
        names.add(match[1])
    if entries != sorted(entries, key=str.lower):
        return "the features are not in alphabetical order."
    return None


def enhanced_arcs(node: Node) -> list[tuple[str, str]]:
    """Return each head and relation in DEPS."""
    entries = [] if node.deps == BLANK else node.deps.split("|")
    return [(head, relation) for head, _, relation in (e.partition(":") for e in entries)]


def _enhanced_faults(node: Node) -> Iterator[str]:
    arcs = []
    for head, relation in enhanced_arcs(node):
        is_relation = _is_relation(relation, _ENHANCED_RELATION, ENHANCED_RELATIONS)
        if not (is_relation and _ENHANCED_HEAD.fullmatch(head)):
            yield f'"{node.deps}" is not a list of enhanced arcs such as 2:nsubj|4:obl:in.'
            return
        arcs.append((tuple(map(int, head.split("."))), relation))
    if arcs != sorted(set(arcs)):
        yield "give each enhanced arc once, in order of head and then of relation."
