"""The editor and quick mode, and the exchange that feeds both."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ml_core.catalog.strategies import DOUBTFUL
from ml_core.data.text import digest, direction
from webapp.annotation.deliveries import Delivery, reply_to
from webapp.annotation.leases import LEASE_TIME, Hand
from webapp.annotation.models import Action, Annotation
from webapp.projects.models import HELD_OUT, Membership
from webapp.treebank import scheme
from webapp.treebank.answers import TreeAnswer, may_change, neighbours, record
from webapp.treebank.history import history_of
from webapp.treebank.models import Suggestion, Tree
from webapp.treebank.storing import own_trees

# A tree takes minutes, so a longer hand would go stale, and keep sentences from other people.
_HAND_SIZE, _QUICK_HAND_SIZE = 2, 4


def editor(request: HttpRequest, member: Membership) -> HttpResponse:
    return _page(request, member, "editor", items=_refill(request, member, is_quick=False))


def quick(request: HttpRequest, member: Membership) -> HttpResponse:
    return _page(request, member, "quick", items=_refill(request, member, is_quick=True))


def sentence(request: HttpRequest, member: Membership, item_id: int) -> HttpResponse:
    """Open one sentence, whatever its state and whoever holds it."""
    tree = get_object_or_404(own_trees(member.project), pk=item_id)
    return _page(request, member, "editor", items=[_shown(member, tree)], history=history_of(tree))


def _page(request: HttpRequest, member: Membership, name: str, **start: Any) -> HttpResponse:
    project, is_quick = member.project, name == "quick"
    actions = [Action.LABEL, Action.SAVE] if is_quick else [Action.LABEL]
    given = Annotation.objects.filter(author=member.user_id, action__in=actions)
    start |= {
        "url": reverse("answers", args=[project.pk]) + "?quick" * is_quick,
        "user": member.user_id,
        "done": given.filter(item__project=project).values("item").distinct().count(),
        "leaseSeconds": LEASE_TIME.total_seconds(),
        "handSize": _QUICK_HAND_SIZE if is_quick else _HAND_SIZE,
        "doubtful": DOUBTFUL,
        "labels": scheme.offered(project),
    }
    return render(request, f"treebank/{name}.html", {"member": member, "start": start})


@require_POST
def answers(request: HttpRequest, member: Membership) -> HttpResponse:
    return reply_to(request, member, Delivery[TreeAnswer], _exchange)


@transaction.atomic
def _exchange(
    request: HttpRequest, member: Membership, delivery: Delivery[TreeAnswer]
) -> dict[str, Any]:
    member.project.lock()
    is_quick = "quick" in request.GET
    hand = _hand(request, member, is_quick)
    reply: dict[str, Any] = {"remarks": record(hand, delivery.answers)}
    if delivery.leaving:
        hand.let_lapse()
    if delivery.refill:
        reply["items"] = _refill(request, member, is_quick)
    return reply


def _hand(request: HttpRequest, member: Membership, is_quick: bool) -> Hand:
    device = digest(f"{request.session.session_key} {is_quick}")
    return Hand(member, device, _QUICK_HAND_SIZE if is_quick else _HAND_SIZE, is_quick)


@transaction.atomic
def _refill(request: HttpRequest, member: Membership, is_quick: bool) -> list[dict[str, Any]]:
    member.project.lock()
    hand = _hand(request, member, is_quick)
    ids = hand.refill()
    trees = own_trees(member.project).select_related("item", "project").in_bulk(ids)
    shown = []
    for item in (_shown(member, trees[pk]) for pk in ids):
        if is_quick and not any(word["isAsked"] for word in item["guesses"] or ()):
            hand.release(item["id"])  # it was edited while in hand
        else:
            shown.append(item)
    return shown


def _shown(member: Membership, tree: Tree) -> dict[str, Any]:
    """Return what the page needs. A held-out sentence gets no suggestions, which would bias it."""
    suggested = Suggestion.objects.filter(item=tree.pk, token=tree.token)
    words = suggested.exclude(item__use__in=HELD_OUT).values_list("words", flat=True).first()
    before, after = (
        _version(other) if other and may_change(member, other) else None
        for other in neighbours(tree)
    )
    return {
        **_version(tree),
        "direction": direction(tree.item.text),
        "problem": tree.problem,
        "guesses": words,
        "before": before,
        "after": after,
    }


def _version(tree: Tree) -> dict[str, Any]:
    return {"id": tree.pk, "base": tree.token, "conllu": tree.conllu}
