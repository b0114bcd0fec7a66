"""Hiding the phone numbers in a tree, and putting them back into the tree that is returned.

Cutting and joining words keeps the order of the letters, so digits go back in their order.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ml_core.data.trees.sentences import Node, Sentence, letters_of
from webapp.annotation.masking import MASK, masked

_NAMES = ("# sent_id", "# newdoc", "# newpar")

Mask = Callable[[str], str]  # it must keep the length


def masked_trees(sentences: Sequence[Sentence], mask: Mask = masked) -> list[Sentence]:
    return [
        Sentence(
            _respelled(sentence, _masked_forms(sentence, mask)),
            [line if line.startswith(_NAMES) else mask(line) for line in sentence.comments],
        )
        for sentence in sentences
    ]


def _hidden_in(sentences: Sequence[Sentence]) -> str:
    """Return what each dot stands for. A dot that the text itself has stands for itself."""
    return "".join(
        character
        for sentence in sentences
        for token, form in zip(sentence.tokens(), _masked_forms(sentence), strict=True)
        for character, shown in zip(token.form, form, strict=True)
        if shown == MASK
    )


def with_numbers(
    sent: list[Sentence], source: list[Sentence], sees_masks: bool
) -> list[Sentence] | None:
    """Go by what was sent, not by the setting, which may have changed since the page had it."""
    dots, own_dots = (letters_of(sentences).count(MASK) for sentences in (sent, source))
    hidden = _hidden_in(source)
    if len(hidden) == own_dots:  # no word was masked, but a translation may have been
        return _with_comments_unmasked(sent, source)
    if dots <= own_dots and (not sees_masks or _hidden_in(sent) == hidden):
        return sent
    return unmasked_trees(sent, source)


def unmasked_trees(edited: Sequence[Sentence], source: Sequence[Sentence]) -> list[Sentence] | None:
    """Return None if the edit has changed a hidden number, or would bring one to light."""
    hidden = _hidden_in(source)
    if sum(token.form.count(MASK) for s in edited for token in s.tokens()) != len(hidden):
        return None
    digits = iter(hidden)
    restored = []
    for sentence in _with_comments_unmasked(edited, source):
        forms = [_filled(token.form, digits) for token in sentence.tokens()]
        restored.append(Sentence(_respelled(sentence, forms), sentence.comments))
        if any(MASK in text for text in sentence.values("text")):
            restored[-1].set_value("text", restored[-1].spelled_out())
    return restored if len(_hidden_in(restored)) >= len(hidden) else None


def _with_comments_unmasked(
    edited: Sequence[Sentence], source: Sequence[Sentence]
) -> list[Sentence]:
    """Put back the comments that came back as they were shown."""
    lines = {masked(line): line for sentence in source for line in sentence.comments}
    return [
        Sentence(s.nodes, [lines.get(line, line) if MASK in line else line for line in s.comments])
        for s in edited
    ]


def _masked_forms(sentence: Sentence, mask: Mask = masked) -> list[str]:
    """A number may run over several tokens, so the whole sentence is masked and then cut up."""
    tokens = list(sentence.tokens())
    shown = mask("".join(token.form + " " * token.has_space_after for token in tokens))
    forms, start = [], 0
    for token in tokens:
        forms.append(shown[start : start + len(token.form)])
        start += len(token.form) + token.has_space_after
    return forms


def _respelled(sentence: Sentence, forms: list[str]) -> list[Node]:
    """Give each token a new form of the same length, in its lemma, its MISC and its words too."""
    changes = {t.id: (t.form, form) for t, form in zip(sentence.tokens(), forms, strict=True)}
    nodes, old, new, at = [], "", "", 0
    for node in sentence.nodes:
        if node.id in changes:
            (old, new), at = changes[node.id], 0
        start = old.find(node.form, at)
        if old != new and start >= 0:
            form = new[start : start + len(node.form)]
            at = start if node.is_multiword else start + len(form)
            lemma, misc = (field.replace(node.form, form) for field in (node.lemma, node.misc))
            node = node._replace(form=form, lemma=lemma, misc=misc)
        nodes.append(node)
    return nodes


def _filled(form: str, digits: Iterator[str]) -> str:
    first, *rest = form.split(MASK)
    return first + "".join(map(str.__add__, islice(digits, len(rest)), rest))
