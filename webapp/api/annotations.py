import secrets
from datetime import datetime
from typing import Any

from django.db import transaction
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError

from webapp.annotation.answers import LabelAnswer, record
from webapp.annotation.leases import Hand
from webapp.annotation.masking import as_seen_by
from webapp.annotation.models import Action, Annotation
from webapp.annotation.views import SIZES
from webapp.api.requests import (
    BodyId,
    Id,
    Key,
    Page,
    Paging,
    PathId,
    answers,
    as_member,
    of_messages,
    once,
    paged,
    token_of,
)
from webapp.learning.sampling import note_picked
from webapp.projects.models import Membership

router = Router(tags=["annotations"])

MAX_ANNOTATIONS = 100


class AnnotationOut(Schema):
    id: int
    item: int
    author: str | None = Field(description="Null for a label that came in a file.")
    action: Action
    label: str | None
    note: str | None
    undoes: int | None
    created_at: datetime


class AnnotationFilters(Paging):
    item: Id | None = None


class NewAnnotation(Schema):
    item: BodyId
    label: str | None = Field(max_length=100, description="Null skips it.", examples=["not_urgent"])


class NewAnnotations(Schema):
    annotations: list[NewAnnotation] = Field(min_length=1, max_length=MAX_ANNOTATIONS)


class Recorded(Schema):
    added: int = Field(description="A label that is already your answer is not added again.")


class Leased(Schema):
    id: int
    text: str


def _shown(member: Membership, annotation: Annotation) -> dict[str, Any]:
    return vars(annotation) | {
        "item": annotation.item_id,
        "author": annotation.author and annotation.author.username,
        "label": annotation.label or None,
        "note": as_seen_by(member, annotation.note) or None,
        "undoes": annotation.undoes_id,
    }


def _hand(request: HttpRequest, member: Membership) -> Hand:
    return Hand(member, device=token_of(request).pk)


@router.get("/projects/{project_id}/annotations", response=answers({200: Page[AnnotationOut]}))
def list_annotations(
    request: HttpRequest, project_id: PathId, filters: Query[AnnotationFilters]
) -> Any:
    """Everything that was done, the oldest first. An informant gets only their own."""
    member = as_member(request, project_id)
    project = member.project
    found = Annotation.objects.filter(item__project=project, item__lte=project.last_item_id)
    found = found.exclude(upload__isnull=False, upload__imported_at=None)
    found = found if member.may_review else found.filter(author=member.user_id)
    found = found if filters.item is None else found.filter(item=filters.item)
    return paged(
        found.select_related("author"), filters, lambda page: [_shown(member, a) for a in page]
    )


@router.post("/projects/{project_id}/annotations", response=answers({201: Recorded}, 409, 413))
def add_annotations(
    request: HttpRequest, project_id: PathId, new: NewAnnotations, key: Key = ""
) -> Any:
    """Give labels as the token's owner, all of them or none. Never post a model's guesses here."""
    hand = _hand(request, of_messages(as_member(request, project_id)))
    added = once(request, key, new.model_dump_json(), lambda: _record(hand, new.annotations))
    return Status(201, {"added": added})


@transaction.atomic
def _record(hand: Hand, annotations: list[NewAnnotation]) -> int:
    member, project, added = hand.member, hand.member.project, 0
    project.lock()
    held = member.leases.values_list("item", flat=True)
    note_picked(project, {each.item for each in annotations}.difference(held))
    for place, each in enumerate(annotations):
        action = Action.SKIP if each.label is None else Action.LABEL
        label = project.label_spelled(each.label or "") or ""
        own = Annotation.objects.filter(
            item=each.item, item__project=project, author=member.user_id
        )
        if own.order_by("pk").values_list("action", "label").last() == (action, label):
            continue
        answer = LabelAnswer.model_validate(
            {"token": secrets.token_hex(16), "item": each.item, "action": action, "label": label}
        )
        if record(hand, [answer]):
            names = ", ".join(choice.name for choice in project.choices)
            problem = f"give an item of this project that is not a copy, and one of {names}."
            raise HttpError(422, f"annotations.{place}: {problem}")
        added += 1
    return added


@router.post("/projects/{project_id}/hand", response=answers({200: list[Leased]}))
def take_hand(request: HttpRequest, project_id: PathId) -> Any:
    """The messages to label next, which nobody else is given for ten minutes.

    Asking again renews those that are unanswered, and tops them up.
    """
    member = of_messages(as_member(request, project_id))
    with transaction.atomic():
        member.project.lock()
        ids = _hand(request, member).refill(SIZES.least)
        texts = dict(member.project.items.filter(pk__in=ids).values_list("pk", "text"))
    return [{"id": pk, "text": as_seen_by(member, texts[pk])} for pk in ids]
