"""Keeping the trees that people send. Each is kept; not each takes the place of the last."""

from typing import Literal

from pydantic import BaseModel, Field

from ml_core.data.tables import RowError
from ml_core.data.trees import conllu
from ml_core.data.trees.sentences import BLANK, Sentence, letters_of
from webapp.annotation.answers import Token
from webapp.annotation.leases import Hand
from webapp.annotation.models import Action, Annotation
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import HELD_OUT, Item, Membership, Use
from webapp.treebank.models import OPEN, Revision, Tree, TreeState
from webapp.treebank.storing import put_in_force, standing_of, trees_of

_MAX_CHARACTERS = 10**6
_OVERTAKEN = "Someone else changed this sentence meanwhile. Yours is kept in its history."
_OVERTAKING = "Your tree replaced work that was saved meanwhile. That is kept in its history."
_DETAILS = ("lemma", "xpos", "feats", "misc")


class Version(BaseModel):
    item: int = Field(ge=0, lt=2**63)
    base: str = ""  # the token of the revision that the edit was made from


class TreeAnswer(Version):
    token: Token
    action: Literal["save", "skip"]
    conllu: str = ""  # a skip may bring what was done so far
    absorbs: list[Version] = Field(default=[], max_length=2)  # neighbours merged into it


def record(hand: Hand, answers: list[TreeAnswer]) -> dict[str, str]:
    """Keep each answer once. Return what the sender should know, by token.

    Call this inside a transaction that has locked the project.
    """
    remarks = {answer.token: _record(hand, answer) for answer in answers}
    if any(answer.conllu for answer in answers):
        request_job(hand.member.project_id, Kind.PARSE)
    return {token: remark for token, remark in remarks.items() if remark}


def neighbours(tree: Tree) -> tuple[Tree | None, Tree | None]:
    """Return the sentences before and after this one in its file."""
    items = Item.objects.filter(upload=tree.item.upload_id).exclude(label=TreeState.MERGED)
    before, after = (
        trees_of(tree.project).filter(pk=side.values("pk")[:1]).first()
        for side in (
            items.filter(pk__lt=tree.pk).order_by("-pk"),
            items.filter(pk__gt=tree.pk).order_by("pk"),
        )
    )
    return before, after


def may_change(member: Membership, tree: Tree) -> bool:
    """A finished tree is its author's to change, or a lead's."""
    is_own = bool(tree.revision and tree.revision.annotation.author_id == member.user_id)
    return tree.state != TreeState.FINISHED or is_own or member.is_lead


def _record(hand: Hand, answer: TreeAnswer) -> str:
    trees = trees_of(hand.member.project).exclude(item__use=Use.SOURCE).select_related("item")
    tree = trees.filter(pk=answer.item).first()
    if not tree:
        return "This sentence is not in this project."
    if tree.item.annotations.filter(token__in=[answer.token, _skip_token(answer)]).exists():
        return ""
    remark = _save(hand.member, tree, answer) if answer.conllu else ""
    if answer.action == "skip":
        _annotate(
            hand.member, tree, _skip_token(answer), Action.PASS if hand.is_quick else Action.SKIP
        )
    if answer.action == "skip" or tree.state != TreeState.INVALID:
        hand.release(tree.pk)
    return remark


def _save(member: Membership, tree: Tree, answer: TreeAnswer) -> str:
    if len(answer.conllu) > _MAX_CHARACTERS:
        return f"It was not saved: a sentence may have {_MAX_CHARACTERS:,} characters."
    try:
        sentences = conllu.loads(answer.conllu)
    except RowError as error:
        return f"It was not saved: at line {error.line}, {error}"
    if not sentences:
        return "It was not saved: it has no words."
    standing = standing_of(sentences)
    is_finished = standing.state == TreeState.FINISHED
    action = Action.LABEL if is_finished else Action.SAVE
    absorbed, is_late = _absorbed(member, tree, answer), answer.base != tree.token
    # A whole tree may overtake someone's part of one, as long as no words are lost by it.
    overtakes = (
        is_finished and tree.state in OPEN and letters_of(sentences) == letters_of(tree.sentences)
    )
    stands = (
        tree.state != TreeState.MERGED and may_change(member, tree) and (overtakes or not is_late)
    )
    if stands and is_late:
        _fill_gaps(sentences, tree.sentences)
    revision = _revise(member, tree, answer.token, action, conllu.dumps(sentences))
    if absorbed is None or not stands:
        return _OVERTAKEN
    put_in_force(tree, revision)
    for neighbour in absorbed:
        put_in_force(neighbour, _revise(member, neighbour, answer.token, Action.SAVE, ""))
        if neighbour.item.use not in HELD_OUT:  # the parser may have seen those words
            Item.objects.filter(pk=tree.pk).update(use=Use.TRAIN)
    if standing.state == TreeState.INVALID:
        return f"It is saved, but is not yet valid: {standing.problem}"
    return _OVERTAKING if is_late else ""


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


def _absorbed(member: Membership, tree: Tree, answer: TreeAnswer) -> list[Tree] | None:
    """Return the neighbours that an answer takes in, or None if they are not as it saw them."""
    if not answer.absorbs:
        return []
    seen = {(version.item, version.base) for version in answer.absorbs}
    found = [other for other in neighbours(tree) if other and (other.pk, other.token) in seen]
    return found if sum(may_change(member, other) for other in found) == len(seen) else None


def _revise(member: Membership, tree: Tree, token: str, action: Action, text: str) -> Revision:
    return Revision.objects.create(annotation=_annotate(member, tree, token, action), conllu=text)


def _annotate(member: Membership, tree: Tree, token: str, action: Action) -> Annotation:
    return Annotation.objects.create(
        item_id=tree.pk, author_id=member.user_id, token=token, action=action
    )


def _skip_token(answer: TreeAnswer) -> str:
    return f"skip-{answer.token}"[:64]
