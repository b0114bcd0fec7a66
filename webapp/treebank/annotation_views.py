"""The editor and quick mode, and the exchanges that feed them."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from ml_core.catalog.strategies import DOUBTFUL
from webapp.annotation.desks import QUICK, Delivery, Desk, Shown
from webapp.annotation.leases import Hand, Sizes
from webapp.annotation.models import Action, Annotation
from webapp.annotation.votes import vote_count
from webapp.projects.models import Membership
from webapp.treebank import scheme
from webapp.treebank.answers import TreeAnswer, record
from webapp.treebank.history import history_of
from webapp.treebank.showing import shown
from webapp.treebank.storing import own_trees


def _show(hand: Hand, item_ids: list[int], held: set[int]) -> Shown:
    """Held sentences are sent again, since their suggestions and neighbours move on."""
    trees = own_trees(hand.member.project).select_related("item", "project").in_bulk(item_ids)
    items = []
    for pk in item_ids:
        item = shown(hand.member, trees[pk], hand.is_quick) if pk in trees else {}
        if item and (not hand.is_quick or any(word["isAsked"] for word in item["guesses"] or ())):
            items.append(item)
        else:
            hand.release(pk)  # it was edited while in hand
    return items


def _record(hand: Hand, answers: list[TreeAnswer], is_deciding: bool = False) -> dict[str, Any]:
    return {"remarks": record(hand, answers, is_deciding and hand.member.may_review)}


# A tree takes minutes, so a longer hand would go stale, and keep sentences from other people.
_SIZES = Sizes(least=2, usual=2, shaky=6, offline=30)
_QUICK_SIZES = Sizes(least=4, usual=8, shaky=20, offline=60)
_EDITOR = Desk(Delivery[TreeAnswer], _SIZES, _record, _show)
_QUICK = Desk(Delivery[TreeAnswer], _QUICK_SIZES, _record, _show, QUICK)
_REVIEW = Desk(Delivery[TreeAnswer], _SIZES, partial(_record, is_deciding=True), _show, "review")


def editor(request: HttpRequest, member: Membership) -> HttpResponse:
    return _page(request, member, "editor", _EDITOR.start(request, member, done=vote_count(member)))


def quick(request: HttpRequest, member: Membership) -> HttpResponse:
    given = Annotation.objects.filter(author=member.user_id, action__in=[Action.LABEL, Action.SAVE])
    done = given.filter(item__project=member.project).values("item").distinct().count()
    return _page(request, member, "quick", _QUICK.start(request, member, done=done))


def sentence(request: HttpRequest, member: Membership, item_id: int) -> HttpResponse:
    """Open one sentence for a reviewer, whatever its state and whoever holds it."""
    tree = get_object_or_404(own_trees(member.project), pk=item_id)
    items = [shown(member, tree, is_deciding=True)]
    start = _REVIEW.start(request, member, items=items, history=history_of(member, tree))
    return _page(request, member, "editor", start)


def own_sentence(request: HttpRequest, member: Membership, item_id: int) -> HttpResponse:
    """Open a sentence that the member has worked on, for them to correct."""
    own = Annotation.objects.filter(item=item_id, author=member.user_id, revision__isnull=False)
    tree = get_object_or_404(own_trees(member.project), pk__in=own.values("item"))
    start = _EDITOR.start(request, member, items=[shown(member, tree)])
    return _page(request, member, "editor", start)


def answers(request: HttpRequest, member: Membership, is_late: bool = False) -> HttpResponse:
    desk = next((desk for desk in (_QUICK, _REVIEW) if desk.mode in request.GET), _EDITOR)
    return desk.answers(request, member, is_late)


def _page(
    request: HttpRequest, member: Membership, name: str, start: dict[str, Any]
) -> HttpResponse:
    start |= {"doubtful": DOUBTFUL, "labels": scheme.offered(member.project)}
    context = {"member": member, "start": start, "is_alone": "refillAt" not in start}
    return render(request, f"treebank/{name}.html", context)
