"""Keeping what informants send: labels, skips and undos."""

from typing import Annotated, Literal

from django.utils import timezone
from pydantic import BaseModel, Field

from webapp.annotation.labels import settle_labels
from webapp.annotation.leases import Hand
from webapp.annotation.models import Action, Annotation
from webapp.config import sql
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.projects.models import Item

Token = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]


class Answer(BaseModel):
    token: Token
    item: int = Field(ge=0, lt=2**63)
    action: Literal[Action.LABEL, Action.SKIP, Action.UNDO]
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
    found = sql.select(
        """SELECT earlier.id FROM projects_item item
           LEFT JOIN annotation_annotation earlier
             ON earlier.item_id = item.id AND earlier.token = %(token)s
           WHERE item.id = %(item)s AND item.id <= %(last)s AND item.project_id = %(project)s
             AND item.use IN ('train', 'dev', 'test')""",
        token=answer.token,
        item=answer.item,
        last=project.last_item_id,
        project=project.pk,
    )
    if not found or found[0][0]:  # not this project's to ask, or a repeat
        return bool(found)
    if answer.action == Action.UNDO:
        return _undo(hand, answer)
    if answer.action == Action.LABEL:
        if answer.label not in (choice.name for choice in project.choices):
            return False
        sql.execute(
            "UPDATE projects_item SET label = %(label)s, is_informants_label = true "
            "WHERE id = %(item)s",
            label=answer.label,
            item=answer.item,
        )
    _annotate(hand, answer)
    hand.release(answer.item)
    return True


def _undo(hand: Hand, answer: Answer) -> bool:
    own = Annotation.objects.filter(item=answer.item, author=hand.member.user_id, undone_by=None)
    undone = own.exclude(action=Action.UNDO).filter(token=answer.undoes).first()
    if not undone:
        return False
    _annotate(hand, answer, undone.pk)
    settle_labels(Item.objects.filter(pk=answer.item))
    hand.hold(answer.item)
    return True


def _annotate(hand: Hand, answer: Answer, undoes: int | None = None) -> None:
    row = {
        "item_id": answer.item,
        "author_id": hand.member.user_id,
        "token": answer.token,
        "action": answer.action.value,
        "label": answer.label if answer.action == Action.LABEL else "",
        "undoes_id": undoes,
        "created_at": sql.stored(timezone.now()),
    }
    sql.insert(Annotation, list(row), [list(row.values())])
