"""Keeping the trees that people send. Each is kept; not each takes the place of the last."""

from typing import Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from ml_core.data.tables import RowError
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import BLANK, Sentence, letters_of
from webapp.annotation.checks import mark
from webapp.annotation.leases import Hand
from webapp.annotation.masking import as_seen_by
from webapp.annotation.models import Action, Purpose, Question, Vote
from webapp.annotation.remarks import Answer, ItemId, annotate, remark
from webapp.annotation.votes import cast, decided
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import HELD_OUT, Item, Membership, Use
from webapp.treebank import votes
from webapp.treebank.joining import neighbours
from webapp.treebank.masking import with_numbers
from webapp.treebank.models import OPEN, Revision, Tree, TreeState
from webapp.treebank.storing import Standing, put_in_force, standing_of, trees_of

BLIND = "blind"  # the base of an edit that was made without seeing the tree in force
_MAX_CHARACTERS = 10**6
_DETAILS = ("lemma", "xpos", "feats", "misc")


class Version(BaseModel):
    item: ItemId
    base: str = ""  # the token of the revision that the edit was made from


class TreeAnswer(Answer, Version):
    action: Literal["save", "skip", "flag", "note"]
    is_abandoned: bool = False  # a draft that signing out has handed in
    conllu: str = ""  # a skip or a flag may bring what was done so far
    absorbs: list[Version] = Field(default=[], max_length=2)  # neighbours merged into it


def record(hand: Hand, answers: list[TreeAnswer], is_deciding: bool) -> dict[str, str]:
    """Keep each answer once. Return what the sender should know, by token.

    Call this inside a transaction that has locked the project.
    """
    remarks = {answer.token: _record(hand, answer, is_deciding) for answer in answers}
    if any(answer.conllu for answer in answers):
        request_job(hand.member.project_id, Kind.PARSE)
    return {token: as_seen_by(hand.member, said) for token, said in remarks.items() if said}


def may_change(member: Membership, tree: Tree, is_deciding: bool) -> bool:
    """A finished tree is a reviewer's to change, or its author's while nobody else has a say."""
    if tree.state != TreeState.FINISHED or is_deciding:
        return True
    given = tree.revision.annotation if tree.revision else None
    if not given or (given.author_id, given.action) != (member.user_id, Action.LABEL):
        return False
    others = Vote.objects.filter(item=tree.pk).exclude(member=member)
    return not (others.exists() or Question.objects.filter(item=tree.pk).exists())


def _record(hand: Hand, answer: TreeAnswer, is_deciding: bool) -> str:
    trees = trees_of(hand.member.project).exclude(item__use=Use.SOURCE).select_related("item")
    tree = trees.filter(pk=answer.item).first()
    if not tree:
        return _("This sentence is not in this project.")
    second_token = f"skip-{answer.token}"[:64]
    if tree.item.annotations.filter(token__in=[answer.token, second_token]).exists():
        return ""
    said = _save(hand, tree, answer, is_deciding) if answer.conllu else ""
    if answer.action == "skip":
        annotate(hand.member, tree.pk, second_token, Action.PASS if hand.is_quick else Action.SKIP)
    elif answer.action != "save":
        remark(
            hand.member, answer.model_copy(update={"token": second_token}), Action(answer.action)
        )
    if answer.action in ("skip", "flag") or (
        answer.action == "save" and tree.state != TreeState.INVALID
    ):
        hand.release(tree.pk)
    return said


def _save(hand: Hand, tree: Tree, answer: TreeAnswer, is_deciding: bool) -> str:
    member = hand.member
    try:
        sent = conllu.loads(answer.conllu) if len(answer.conllu) <= _MAX_CHARACTERS else []
    except RowError as error:
        return _("It was not saved: %(cause)s") % {"cause": f"at line {error.line}, {error}"}
    if not sent:
        return _("It was not saved: it is empty, or far too long.")
    absorbed = _absorbed(member, tree, answer, is_deciding)
    is_whole = absorbed is not None and tree.state != TreeState.MERGED
    source = _in_order([tree, *(absorbed or ())])
    sentences = with_numbers(sent, source, member.sees_masks) if is_whole else None
    # Nobody has said that an abandoned draft is right, so it never unseats a finished tree.
    is_kept_aside = answer.is_abandoned and tree.state == TreeState.FINISHED
    if sentences and not is_kept_aside and may_change(member, tree, is_deciding):
        return _replace(member, tree, answer, sentences, absorbed or [], is_deciding)
    if sentences and not is_kept_aside and not absorbed:
        return _add_beside(hand, tree, answer, sentences)
    _revise(member, tree, answer, Action.SAVE, sentences or sent)
    if is_whole and not sentences:
        return _("A hidden number cannot be changed. Your version is kept in the history.")
    return _overtaken()


def _in_order(trees: list[Tree]) -> list[Sentence]:
    return [s for tree in sorted(trees, key=lambda tree: tree.pk) for s in tree.sentences]


def _replace(
    member: Membership,
    tree: Tree,
    answer: TreeAnswer,
    sentences: list[Sentence],
    absorbed: list[Tree],
    is_deciding: bool,
) -> str:
    standing, is_late = standing_of(sentences), answer.base != tree.token
    is_finished = standing.state == TreeState.FINISHED
    # A whole tree may overtake someone's part of one, and a reviewer's any, if no words are lost.
    has_same_words = letters_of(sentences) == letters_of(_in_order([tree, *absorbed]))
    overtakes = is_finished and has_same_words and (is_deciding or tree.state in OPEN)
    # People's votes rest on a finished tree, so a reviewer's takes its place only when whole.
    is_too_early = is_deciding and not is_finished and tree.state == TreeState.FINISHED
    if is_too_early or (is_late and not overtakes):
        _revise(member, tree, answer, Action.SAVE, sentences)
        return _("Not finished. The finished tree stays in use.") if is_too_early else _overtaken()
    if is_late:
        _fill_gaps(sentences, tree.sentences)
    action = Action.SAVE if not is_finished else Action.DECIDE if is_deciding else Action.LABEL
    revision = _revise(member, tree, answer, action, sentences)
    put_in_force(tree, revision)
    for neighbour in absorbed:
        put_in_force(neighbour, _revise(member, neighbour, answer, Action.SAVE, []))
        if neighbour.item.use not in HELD_OUT:  # the parser may have seen those words
            Item.objects.filter(pk=tree.pk).update(use=Use.TRAIN)
    if action == Action.LABEL:
        cast(member, tree.pk, revision.pk, votes.label_of(sentences))
    elif action == Action.DECIDE:
        decided(member.project, tree.pk)
    votes.settle(member.project, [tree.pk, *(neighbour.pk for neighbour in absorbed)])
    if is_late:
        return _("Your tree replaced work that was saved meanwhile. That is kept in its history.")
    return _fault_of(standing)


def _add_beside(hand: Hand, tree: Tree, answer: TreeAnswer, sentences: list[Sentence]) -> str:
    """Keep another person's version of a finished tree: a second opinion, or a check."""
    member, standing = hand.member, standing_of(sentences)
    has_arcs = any(word.head != BLANK for sentence in sentences for word in sentence.words)
    is_quick_check = hand.is_quick and has_arcs and Question.objects.filter(item=tree.pk).exists()
    if standing.state != TreeState.FINISHED and not is_quick_check:
        _revise(member, tree, answer, Action.SAVE, sentences)
        return _fault_of(standing) if answer.base == BLIND else _overtaken()
    revision = _revise(member, tree, answer, Action.LABEL, sentences)
    if cast(member, tree.pk, revision.pk, votes.label_of(sentences)) == Purpose.LABEL:
        votes.settle(member.project, [tree.pk])
    else:
        mark(member, votes.grades)
    return ""


def _fault_of(standing: Standing) -> str:
    if standing.state != TreeState.INVALID:
        return ""
    return _("It is saved, but is not yet valid: %(cause)s") % {"cause": standing.problem}


def _overtaken() -> str:
    return _("Someone else changed this sentence meanwhile. Yours is kept in its history.")


def _fill_gaps(sentences: list[Sentence], others: list[Sentence]) -> None:
    """Take over the lemmas, features, glosses and comments that only the other version has."""
    for sentence, other in zip(sentences, others, strict=False):
        if [node.form for node in sentence.nodes] != [node.form for node in other.nodes]:
            return
        for place, (own, theirs) in enumerate(zip(sentence.nodes, other.nodes, strict=True)):
            open_fields = [name for name in _DETAILS if getattr(own, name) == BLANK]
            sentence.nodes[place] = own._replace(**{n: getattr(theirs, n) for n in open_fields})
        keys = [line.partition("=")[0] for line in sentence.comments]
        sentence.comments += [line for line in other.comments if line.partition("=")[0] not in keys]


def _absorbed(
    member: Membership, tree: Tree, answer: TreeAnswer, is_deciding: bool
) -> list[Tree] | None:
    """Return the neighbours that an answer takes in, or None if they are not as it saw them."""
    if not answer.absorbs:
        return []
    seen = {(version.item, version.base) for version in answer.absorbs}
    found = [other for other in neighbours(tree) if other and (other.pk, other.token) in seen]
    changeable = [other for other in found if may_change(member, other, is_deciding)]
    return found if len(changeable) == len(seen) else None


def _revise(
    member: Membership, tree: Tree, answer: TreeAnswer, action: Action, sentences: list[Sentence]
) -> Revision:
    label = BLIND if (action, answer.base) == (Action.SAVE, BLIND) else ""
    added = annotate(member, tree.pk, answer.token, action, label, milliseconds=answer.milliseconds)
    assert added, "repeats are turned away before this"
    return Revision.objects.create(annotation_id=added, conllu=conllu.dumps(sentences))
