"""Keeping what informants send: labels, skips and undos."""

from typing import Annotated

from pydantic import BaseModel, Field

from webapp.annotation.labels import settle_labels
from webapp.annotation.leases import Hand
from webapp.annotation.models import Action, Annotation
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import ASKED, Item

Token = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]


class Answer(BaseModel):
    token: Token
    item: int = Field(ge=0, lt=2**63)
    action: Action
    label: str = ""
    undoes: Token | None = None


def record(hand: Hand, answers: list[Answer]) -> list[str]:
    """Keep each answer once, whether or not its lease still runs. Return the tokens refused.

    Call this inside a transaction that has locked the project.
    """
    refused = [answer.token for answer in answers if not _record(hand, answer)]
    if any(answer.action != Action.SKIP for answer in answers):
        request_job(hand.member.project_id, Kind.FIT)
    return refused


def _record(hand: Hand, answer: Answer) -> bool:
    project = hand.member.project
    item = project.items.filter(pk=answer.item, use__in=ASKED)
    tokens = list(item.values_list("annotations__token", flat=True))
    if answer.token in tokens:
        return True
    if not tokens:  # it is not this project's: even an untouched item gives one empty token
        return False
    annotation = Annotation(
        item_id=answer.item, author_id=hand.member.user_id, token=answer.token, action=answer.action
    )
    if answer.action == Action.UNDO:
        return _undo(hand, annotation, answer.undoes)
    if answer.action == Action.LABEL:
        if answer.label not in (choice.name for choice in project.choices):
            return False
        annotation.label = answer.label
        item.update(label=answer.label, is_informants_label=True)
    annotation.save()
    hand.release(answer.item)
    return True


def _undo(hand: Hand, undo: Annotation, token: str | None) -> bool:
    own = Annotation.objects.filter(item=undo.item_id, author=undo.author_id, undone_by=None)
    undo.undoes = own.exclude(action=Action.UNDO).filter(token=token).first()
    if not undo.undoes:
        return False
    undo.save()
    settle_labels(Item.objects.filter(pk=undo.item_id))
    hand.take_back(undo.item_id)
    return True
