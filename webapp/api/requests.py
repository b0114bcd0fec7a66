"""What every operation does with its request: who may, which page, and only once."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Annotated, Any, Generic, TypeVar

from django import forms
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Header, Path, Schema
from ninja.errors import HttpError

from webapp.api.models import Receipt, Token
from webapp.api.tokens import hashed
from webapp.projects.access import membership_of
from webapp.projects.models import Admission, Membership

MAX_PAGE = 1000
KEYS_KEPT_FOR = timedelta(hours=24)
_LARGEST_ID = 2**53  # beyond it, JSON's numbers are not exact everywhere

T = TypeVar("T")
Id = Annotated[int, Field(ge=0, le=_LARGEST_ID)]
BodyId = Annotated[Id, Field(strict=True)]
PathId = Annotated[int, Path(ge=0, le=_LARGEST_ID)]
Key = Annotated[
    str,
    Header(
        alias="Idempotency-Key",
        max_length=200,
        description="Any text of your own. For 24 hours, the same post with it makes nothing new.",
    ),
]


class Problem(Schema):
    detail: str


class Paging(Schema):
    after: Id = Field(0, description="The `next` of the page before.")
    limit: int = Field(100, ge=1, le=MAX_PAGE)


class Page(Schema, Generic[T]):
    results: list[T]
    next: int | None = Field(description="Send it as `after`. It is null on the last page.")


def answers(success: dict[int, Any], *refusals: int) -> dict[int, Any]:
    return success | dict.fromkeys((400, 401, 403, 404, *refusals, 422, 429), Problem)


def paged(
    rows: QuerySet[Any],
    paging: Paging,
    shown: Callable[[list[Any]], Sequence[Any]] = list,
    by: str = "pk",
) -> dict[str, Any]:
    """Go by id, the oldest first, so that rows which come meanwhile shift no page."""
    found = list(rows.filter(**{f"{by}__gt": paging.after}).order_by(by)[: paging.limit + 1])
    page = found[: paging.limit]
    return {"results": shown(page), "next": getattr(page[-1], by) if found[len(page) :] else None}


def token_of(request: HttpRequest) -> Token:
    return request.META["API_TOKEN"]


def as_member(
    request: HttpRequest, project_id: int, may: Callable[[Membership], bool] = bool
) -> Membership:
    token = token_of(request)
    if token.project_id not in (None, project_id):
        raise HttpError(404, "This token is for another project.")
    member = membership_of(token.user_id, project_id)
    if member.admission == Admission.WAITING or not may(member):
        raise HttpError(403, "Your place in this project does not allow that.")
    return member


def as_lead(request: HttpRequest, project_id: int) -> Membership:
    return as_member(request, project_id, lambda member: member.is_lead)


def of_messages(member: Membership) -> Membership:
    if member.project.is_treebank:
        raise HttpError(404, "A treebank has no such thing.")
    return member


def check(form: forms.BaseForm) -> None:
    if not form.is_valid():
        problems = (
            f"{name.removeprefix('own_')}: {' '.join(map(str, said))}"
            for name, said in form.errors.items()
        )
        raise HttpError(422, " ".join(problems))


def in_our_terms(message: str) -> str:
    """The readers name their options as the command line does."""
    return re.sub(r"\(--([a-z-]+)\)", lambda flag: f"(`{flag[1].replace('-', '_')}`)", message)


def once(request: HttpRequest, key: str, content: str, make: Callable[[], int]) -> int:
    """Return the id of what `make` makes, or made when this key first came."""
    if not key:
        return make()
    asked, user = hashed(f"{request.path} {content}"), token_of(request).user
    with transaction.atomic():
        Receipt.objects.filter(created_at__lt=timezone.now() - KEYS_KEPT_FOR).delete()
        receipt, is_new = Receipt.objects.get_or_create(
            {"request": asked}, user=user, key=hashed(key)
        )
        if receipt.request != asked:
            raise HttpError(409, "This Idempotency-Key came with another request. Use a new one.")
        if is_new:
            receipt.made = make()
            receipt.save(update_fields=["made"])
    return receipt.made
