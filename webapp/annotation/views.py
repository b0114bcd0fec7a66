import json
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ml_core.data.text import digest, direction
from webapp.annotation.answers import Answer, record
from webapp.annotation.deliveries import Delivery, reply_to
from webapp.annotation.labels import standing
from webapp.annotation.leases import LEASE_TIME, Hand
from webapp.annotation.models import Action
from webapp.config import sql
from webapp.projects.choices import KEYS, URGENCY_GUIDELINES
from webapp.projects.models import Membership


def label(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    given = standing(Action.LABEL).filter(author=member.user_id, item__project=project)
    start = {
        "url": reverse("answers", args=[project.pk]),
        "user": member.user_id,
        "labelled": given.count(),
        "leaseSeconds": LEASE_TIME.total_seconds(),
        **_exchange(request, member, Delivery[Answer](user=member.user_id, refill=True)),
    }
    context = {
        "member": member,
        "start": start,
        "keyed_choices": list(zip(KEYS, project.choices, strict=False)),
        "guidelines": project.guidelines or ("" if project.own_labels else URGENCY_GUIDELINES),
    }
    return render(request, "annotation/label.html", context)


@require_POST
def answers(request: HttpRequest, member: Membership) -> HttpResponse:
    return reply_to(request, member, Delivery[Answer], _exchange)


@transaction.atomic
def _exchange(
    request: HttpRequest, member: Membership, delivery: Delivery[Answer]
) -> dict[str, Any]:
    member.project.lock()
    hand = Hand(member, device=digest(request.session.session_key or ""))
    reply: dict[str, Any] = {"refused": record(hand, delivery.answers)}
    if delivery.leaving:
        hand.let_lapse()
    if delivery.refill:
        reply["items"] = _shown(hand.refill())
    return reply


def _shown(item_ids: list[int]) -> list[dict[str, Any]]:
    """Return what an informant sees: never the model's guess, or whether it is held out."""
    rows = sql.select(
        "SELECT id, text, CAST(meta AS TEXT) FROM projects_item "
        f"WHERE id IN {sql.integer_list(item_ids)}"
    )
    return [
        {
            "id": pk,
            "text": text,
            "direction": direction(text),
            "translation": json.loads(meta).get("translation", ""),
        }
        for pk, text, meta in sorted(rows, key=lambda row: item_ids.index(row[0]))
    ]
