"""What keeps a sentence from being a finished tree, by Universal Dependencies' level-2 rules."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ml_core.data.trees.field_checks import enhanced_arcs, field_faults
from ml_core.data.trees.sentences import BLANK, Node, Sentence

_DECISIONS = {"upos": "UPOS", "head": "head", "deprel": "relation"}
_PARALLEL_ID = re.compile(r"#\s*parallel_id\s*=\s*[a-z]+/[-0-9a-z]+(/(?=.)(alt\d+)?(part\d+)?)?")

Fault = tuple[Node | None, str]  # the node at fault, if it is one node, and the cause


@dataclass(frozen=True)
class Problem:
    line: int
    cause: str
    is_gap: bool = False  # something is still to be annotated, and nothing is wrong


def problems(sentence: Sentence) -> list[Problem]:
    """Return the faults, then the gaps."""
    lines = {node.id: sentence.line_of(place) for place, node in enumerate(sentence.nodes)}
    faults: list[Fault] = [
        *((node, cause) for node in sentence.nodes for cause in field_faults(node)),
        *_tree_faults(sentence.words),
        *_graph_faults(sentence),
        *_spacing_faults(sentence),
        *((None, cause) for cause in _comment_faults(sentence)),
    ]
    gaps = [
        Problem(lines[word.id], f"word {word.id} has no {name}.", is_gap=True)
        for word in sentence.words
        for field, name in _DECISIONS.items()
        if getattr(word, field) == BLANK
    ]
    return [Problem(lines[n.id] if n else sentence.line, cause) for n, cause in faults] + gaps


def faulty_words(sentence: Sentence) -> set[str]:
    """Return the ids of words whose tags or head no model should learn from."""
    words = sentence.words
    if any(_tree_faults(words)):  # nobody can say which arc of a cycle is the wrong one
        return {word.id for word in words}
    plain = (Node(w.id, BLANK, upos=w.upos, feats=w.feats, deprel=w.deprel) for w in words)
    return {word.id for word in plain if any(field_faults(word))}


def checked(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, list[Problem]]]:
    """Pair a file's sentences with their problems, including those that only the file shows."""
    first_lines: dict[tuple[str, str], int] = {}
    is_file_enhanced, previous = None, None
    for sentence in sentences:
        causes = []
        for key in "sent_id", "parallel_id":
            for value in sentence.values(key)[:1]:
                if (key, value) in first_lines:
                    causes.append(f"its {key} was used at line {first_lines[key, value]}.")
                first_lines.setdefault((key, value), sentence.line)
        is_file_enhanced = sentence.is_enhanced if is_file_enhanced is None else is_file_enhanced
        if sentence.is_enhanced != is_file_enhanced:
            causes.append("DEPS must be given for all of a file's sentences, or for none.")
        if previous and any(sentence.breaks) and not previous.last_token.has_space_after:
            causes.append("it begins a paragraph, but the sentence before ends in SpaceAfter=No.")
        previous = sentence
        yield sentence, [Problem(sentence.line, cause) for cause in causes] + problems(sentence)


def _tree_faults(words: list[Node]) -> Iterator[Fault]:
    ids = {"0", BLANK, *(word.id for word in words)}
    for word in words:
        if word.head not in ids:
            yield word, f'the head "{word.head}" is not a word of this sentence.'
    roots = [word for word in words if word.head == "0"]
    for extra in roots[1:]:
        yield extra, f"word {extra.id} is a root, and so is word {roots[0].id}."
    # A word with no head yet may still be joined to the root, so it counts as joined.
    arcs = [(w.head if w.head in ids and w.head != BLANK else "0", w.id) for w in words]
    for word in _cut_off(words, arcs)[:1]:
        yield word, f"the heads above word {word.id} form a cycle."


def _graph_faults(sentence: Sentence) -> Iterator[Fault]:
    if not sentence.is_enhanced:
        return
    nodes = [node for node in sentence.nodes if not node.is_multiword]
    ids = {"0", *(node.id for node in nodes)}
    arcs = []
    for node in nodes:
        for head, _ in enhanced_arcs(node):
            arcs.append((head, node.id))
            if head not in ids or head == node.id:
                yield node, f'the enhanced head "{head}" is not another node of this sentence.'
    for node in _cut_off(nodes, arcs)[:1]:
        yield node, f"no enhanced arcs lead from the root to {node.id}."


def _cut_off(nodes: list[Node], arcs: list[tuple[str, str]]) -> list[Node]:
    """Return the nodes that no path of (head, dependent) arcs reaches from the root."""
    dependents: dict[str, list[str]] = {}
    for head, dependent in arcs:
        dependents.setdefault(head, []).append(dependent)
    reached = ["0"]
    for node_id in reached:
        reached += dependents.pop(node_id, [])
    found = set(reached)
    return [node for node in nodes if node.id not in found]


def _spacing_faults(sentence: Sentence) -> Iterator[Fault]:
    written = {token.id for token in sentence.tokens()}
    for node in sentence.nodes:
        if not node.has_space_after and node.id not in written:
            yield node, "SpaceAfter=No belongs on a written token, not on a part or an empty node."


def _comment_faults(sentence: Sentence) -> Iterator[str]:
    for key in "sent_id", "text":
        if len(sentence.values(key)) != 1 or not sentence.values(key)[0]:
            yield f'it needs exactly one "# {key} = …" line.'
        elif sentence.ends_in_space(key):
            yield f'its "# {key}" line ends in a space.'
    for kind in "newdoc", "newpar":
        if sentence.breaks.count(kind) > 1:
            yield f'it has more than one "# {kind}" line.'
    if len((sentence.id or "").split()) > 1 or (sentence.id or "").count("/") > 1:
        yield "a sent_id has no spaces, and at most one slash."
    parallel = [line for line in sentence.comments if line[1:].lstrip().startswith("parallel_id")]
    if len(parallel) > 1 or not all(map(_PARALLEL_ID.fullmatch, parallel)):
        yield 'give at most one line such as "# parallel_id = corpus/sentence".'
    if not all(unicodedata.is_normalized("NFC", comment) for comment in sentence.comments):
        yield "a comment is not in Unicode's normal form NFC."
    if not _spells_its_text(sentence):
        yield 'the forms and their SpaceAfter=No marks do not spell "# text".'


def _spells_its_text(sentence: Sentence) -> bool:
    rest = sentence.text
    for token in sentence.tokens():
        if not rest.startswith(token.form):
            return False
        rest = rest.removeprefix(token.form)
        if token.has_space_after:
            if rest and not rest[0].isspace():
                return False
            rest = rest.lstrip()
    return not rest
