"""What a page's outbox posts, whatever kind of answer it holds."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.http import HttpRequest, JsonResponse
from pydantic import BaseModel, Field, ValidationError

from webapp.projects.models import Membership

A = TypeVar("A", bound=BaseModel)


class Delivery(BaseModel, Generic[A]):
    """The page's unsent answers, and whether it wants more or is closing."""

    user: int
    answers: list[A] = Field(default=[], max_length=100)
    refill: bool = False
    leaving: bool = False


def reply_to(
    request: HttpRequest,
    member: Membership,
    form: type[Delivery[A]],
    exchange: Callable[[HttpRequest, Membership, Delivery[A]], dict[str, Any]],
) -> JsonResponse:
    try:
        delivery = form.model_validate_json(request.body)
    except ValidationError as error:
        return JsonResponse({"error": error.errors()[0]["msg"]}, status=400)
    if delivery.user != member.user_id:  # a tab left open while someone else signed in
        return JsonResponse({"error": "These answers are another person's."}, status=403)
    reply = exchange(request, member, delivery)
    return JsonResponse(reply, json_dumps_params={"ensure_ascii": False})
