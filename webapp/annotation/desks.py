"""The exchange between a page and the server, whatever kind of answer the page gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import timezone
from pydantic import BaseModel, Field, ValidationError

from ml_core.data.text import digest
from webapp.accounts.models import User
from webapp.annotation.delivery_keys import key_for
from webapp.annotation.leases import LEASE_TIME, OFFLINE_TIME, Hand, Reach, Sizes
from webapp.annotation.models import Lease
from webapp.annotation.remarks import Answer
from webapp.projects.models import Membership

A = TypeVar("A", bound=Answer)
Shown = list[dict[str, Any]]
QUICK = "quick"


class Delivery(BaseModel, Generic[A]):
    """The page's unsent answers, and whether it wants more or is closing."""

    user: int
    answers: list[A] = Field(default=[], max_length=100)
    refill: bool = False
    reach: Reach = Reach.USUAL
    holds: set[int] = Field(default=set(), max_length=1000)  # these need not be sent again
    leaving: bool = False
    listens: bool = False  # someone is at the desk, and could take a request
    now: float = 0  # by the browser's clock


@dataclass(frozen=True)
class Desk(Generic[A]):
    """One way of annotating. A page names its mode in the query string."""

    delivery: type[Delivery[A]]
    sizes: Sizes
    record: Callable[[Hand, list[A]], dict[str, Any]]  # returns its part of the reply
    show: Callable[[Hand, list[int], set[int]], Shown]
    mode: str = ""
    request_for: Callable[[Membership, list[A]], dict[str, Any] | None] | None = None

    def start(self, request: HttpRequest, member: Membership, **given: Any) -> dict[str, Any]:
        """Return what a page begins with: a hand, unless it is given its items."""
        query = f"?{self.mode}" * bool(self.mode)
        if "items" not in given:
            opening = self.delivery(user=member.user_id, refill=True, listens=True)
            given |= self.exchange(request, member, opening)
        return {
            "url": reverse("answers", args=[member.project_id]) + query,
            "lateUrl": reverse("late-answers", args=[member.project_id]) + query,
            "user": member.user_id,
            "key": key_for(member, cast(User, request.user)),
            "leaseSeconds": LEASE_TIME.total_seconds(),
            **given,
        }

    def answers(self, request: HttpRequest, member: Membership, is_late: bool) -> HttpResponse:
        """A late delivery comes with a key in place of a sign-in, and is given nothing back."""
        try:
            delivery = self.delivery.model_validate_json(request.body)
        except ValidationError as error:
            return JsonResponse({"error": error.errors()[0]["msg"]}, status=400)
        if delivery.user != member.user_id:  # a tab left open while someone else signed in
            return JsonResponse({"error": "These answers are another person's."}, status=403)
        if is_late:
            answers = _given_as_a_member(member, delivery)
            self.exchange(request, member, self.delivery(user=delivery.user, answers=answers))
            return JsonResponse({})
        reply = self.exchange(request, member, delivery)
        return JsonResponse(reply, json_dumps_params={"ensure_ascii": False})

    @transaction.atomic
    def exchange(
        self, request: HttpRequest, member: Membership, delivery: Delivery[A]
    ) -> dict[str, Any]:
        member.project.lock()
        is_quick = self.mode == QUICK
        hand = Hand(member, _device(request, is_quick), is_quick)
        reply = self.record(hand, delivery.answers)
        if delivery.listens and self.request_for:
            reply["request"] = self.request_for(member, delivery.answers)
        if delivery.leaving:
            hand.let_lapse()
        if delivery.refill:
            size = self.sizes.of(delivery.reach, member.project)
            time = OFFLINE_TIME if delivery.reach == Reach.OFFLINE else LEASE_TIME
            reply["items"] = self.show(hand, hand.refill(size, time), delivery.holds)
            reach = Reach.USUAL if delivery.reach == Reach.OFFLINE else delivery.reach
            reply["refillAt"] = self.sizes.of(reach, member.project) * 2 // 3
        return reply


def _given_as_a_member(member: Membership, delivery: Delivery[A]) -> list[A]:
    """What was done offline before a removal is kept. Ages are used, since phones' clocks err."""
    if not member.removed_at:
        return delivery.answers
    since = 1000 * (timezone.now() - member.removed_at).total_seconds()
    return [answer for answer in delivery.answers if delivery.now - answer.order > since]


def give_back_all(request: HttpRequest) -> None:
    """Signing out clears the phone, so what it held goes to other people."""
    devices = [_device(request, is_quick) for is_quick in (False, True)]
    Lease.objects.filter(member__user=request.user.pk, device__in=devices).delete()


def _device(request: HttpRequest, is_quick: bool) -> int:
    return digest(f"{request.session.session_key} {is_quick}")
