"""What a page is told about a sentence. Only a reviewer is shown someone else's finished tree."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from ml_core.data.text import digest, direction
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import BLANK, Node, Sentence, letters_of
from webapp.annotation.masking import as_seen_by
from webapp.annotation.models import Action, Purpose, Question
from webapp.projects.models import HELD_OUT, Membership
from webapp.treebank.answers import BLIND, may_change
from webapp.treebank.joining import neighbours
from webapp.treebank.masking import masked_trees
from webapp.treebank.models import Revision, Suggestion, Tree

_ASKED_IN_A_QUICK_CHECK = 2


def shown(
    member: Membership, tree: Tree, is_quick: bool = False, is_deciding: bool = False
) -> dict[str, Any]:
    """A held-out sentence gets no suggestions, which would bias it."""
    common = {"direction": direction(tree.item.text), "problem": "", "guesses": None}
    if not may_change(member, tree, is_deciding):
        return common | _blind(member, tree, is_quick)
    suggested = Suggestion.objects.filter(item=tree.pk, token=tree.token)
    words = suggested.exclude(item__use__in=HELD_OUT).values_list("words", flat=True).first()
    before, after = (
        _version(member, other) if other and may_change(member, other, is_deciding) else None
        for other in neighbours(tree)
    )
    problem = as_seen_by(member, tree.problem)
    details = {"problem": problem, "guesses": words, "before": before, "after": after}
    return common | _version(member, tree) | details | {"isFinished": bool(tree.item.label)}


def text_for(member: Membership, text: str) -> str:
    return conllu.dumps(masked_trees(conllu.loads(text))) if member.sees_masks else text


def _version(member: Membership, tree: Tree) -> dict[str, Any]:
    return {"id": tree.pk, "base": tree.token, "conllu": text_for(member, tree.conllu)}


def _blind(member: Membership, tree: Tree, is_quick: bool) -> dict[str, Any]:
    """Give the bare words, or the member's own version. The parser has seen the tree in force,
    so its suggestions would give that away."""
    sentences = tree.sentences
    own = Revision.objects.filter(annotation__item=tree.pk, annotation__author=member.user_id)
    # Their earlier part of a shared tree holds other people's arcs too.
    own = own.filter(Q(annotation__action=Action.LABEL) | Q(annotation__label=BLIND))
    latest = own.order_by("pk").values_list("conllu", flat=True).last()
    if not (latest and letters_of(conllu.loads(latest)) == letters_of(sentences)):
        latest = conllu.dumps(map(_bare, sentences))
    item: dict[str, Any] = {"id": tree.pk, "base": BLIND, "conllu": text_for(member, latest)}
    question = Question.objects.filter(item=tree.pk).first()
    if question and is_quick:
        item["guesses"] = _quick_check(member, sentences)
    elif question and question.purpose == Purpose.PRACTICE:
        explanation = as_seen_by(member, question.explanation)
        item["practice"] = {"conllu": text_for(member, tree.conllu), "explanation": explanation}
    return item


def _bare(sentence: Sentence) -> Sentence:
    nodes = [
        Node(node.id, node.form, misc=BLANK if node.has_space_after else "SpaceAfter=No")
        for node in sentence.nodes
        if not node.is_empty
    ]
    return Sentence(nodes, sentence.comments)


def _quick_check(member: Membership, sentences: Sequence[Sentence]) -> list[dict[str, Any]]:
    words = [word for sentence in sentences for word in sentence.words]
    order = sorted(
        range(len(words)), key=lambda at: (words[at].upos == "PUNCT", digest(f"{member.pk} {at}"))
    )
    blank = {"head": BLANK, "upos": BLANK, "relations": [], "doubt": 0}
    return [{**blank, "isAsked": at in order[:_ASKED_IN_A_QUICK_CHECK]} for at in range(len(words))]
