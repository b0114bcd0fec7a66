"""The labelling page for messages."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ml_core.data.text import direction
from webapp.annotation.answers import LabelAnswer, record
from webapp.annotation.desks import Delivery, Desk, Shown
from webapp.annotation.leases import Hand, Sizes
from webapp.annotation.masking import as_seen_by
from webapp.annotation.models import Action
from webapp.annotation.votes import vote_count
from webapp.config import sql
from webapp.projects.choices import KEYS, urgency_guidelines
from webapp.projects.models import Membership
from webapp.triage import confirmations

SIZES = Sizes(least=8, usual=24, shaky=60, offline=200)


def label(request: HttpRequest, member: Membership) -> HttpResponse:
    project, choices = member.project, member.project.choices
    context = {
        "member": member,
        "start": DESK.start(request, member, done=vote_count(member)),
        "keyed_choices": list(zip(KEYS, choices, strict=False)),
        "exemplified": [choice for choice in choices if choice.examples],
        "guidelines": project.guidelines or ("" if project.own_labels else urgency_guidelines()),
    }
    return render(request, "annotation/label.html", context)


def answers(request: HttpRequest, member: Membership, is_late: bool = False) -> HttpResponse:
    return DESK.answers(request, member, is_late)


def _shown(hand: Hand, item_ids: list[int], held: set[int]) -> Shown:
    """Return what an informant sees: never the model's guess or anyone's label, nor whether an
    item is held out or a check."""
    member = hand.member
    rows = sql.select(
        f"""SELECT item.id, text, CAST(meta AS TEXT), label, explanation FROM projects_item item
            LEFT JOIN annotation_question ON item_id = item.id AND purpose = 'practice'
            WHERE item.id IN {sql.integer_list(set(item_ids) - held)}"""
    )
    shown: dict[int, dict[str, Any]] = {pk: {"id": pk} for pk in item_ids}
    for pk, text, meta, label, explanation in rows:
        shown[pk] |= {
            "text": as_seen_by(member, text),
            "direction": direction(text),
            "translation": as_seen_by(member, json.loads(meta).get("translation", "")),
        }
        if label and explanation is not None:
            shown[pk]["practice"] = {
                "labels": _meanings(member, label),
                "explanation": as_seen_by(member, explanation),
            }
    return list(shown.values())


def _meanings(member: Membership, label: str) -> list[str]:
    """A file's "urgent" stands for two of the buttons."""
    label_set = member.project.label_set
    return [label_set.names[place] for place in label_set.spans([label])[0]]


def _request_for(member: Membership, answers: list[LabelAnswer]) -> dict[str, Any] | None:
    """The project's own requests take turns with the queue, or they would crowd it out."""
    has_just_had_one = any(answer.confirms or answer.action == Action.PASS for answer in answers)
    if not (found := confirmations.offer(member, takes_automatic=not has_just_had_one)):
        return None
    number, item, text = found
    shown = as_seen_by(member, text)
    return {"number": number, "id": item, "text": shown, "direction": direction(text)}


DESK = Desk(
    Delivery[LabelAnswer],
    SIZES,
    lambda hand, answers: {"refused": record(hand, answers)},
    _shown,
    request_for=_request_for,
)
