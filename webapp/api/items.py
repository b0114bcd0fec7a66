from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError
from pydantic import StrictInt

from ml_core.data.records import Record
from ml_core.data.tables import cell_text
from webapp.annotation.masking import as_seen_by
from webapp.api.imports import ImportOut, Name, outcome_of
from webapp.api.predictions import Prediction, prediction_of
from webapp.api.requests import (
    Id,
    Key,
    Page,
    Paging,
    PathId,
    answers,
    as_lead,
    as_member,
    check,
    of_messages,
    once,
    paged,
)
from webapp.projects import erasing, posting
from webapp.projects.models import ASKED, Item, Membership, Use
from webapp.triage import desk, lists
from webapp.triage.rows import Row, rows_of
from webapp.triage.search import MAX_QUERY, SearchForm

router = Router(tags=["items"])

MAX_ITEMS, MAX_TEXT, MAX_COLUMNS = 1000, 100_000, 100
Day = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$", json_schema_extra={"format": "date"})]


class NewItem(Schema):
    model_config = {"extra": "forbid"}

    text: str = Field(max_length=MAX_TEXT, pattern=r"\S", examples=["Nou bezwen dlo"])
    id: Name | StrictInt | None = Field(
        None, description="Your own. Two rows differ if their ids do."
    )
    label: Name | None = None
    meta: dict[Name, str | int | float | bool | None] = Field({}, max_length=MAX_COLUMNS)


class NewItems(Schema):
    items: list[NewItem] = Field(min_length=1, max_length=MAX_ITEMS)


class TranslationOut(Schema):
    text: str
    place: str
    author: str


class Handled(Schema):
    by: str
    at: datetime


class ItemOut(Schema):
    id: int
    external_id: str | None = Field(None, description="The id that it was imported with.")
    text: str
    meta: dict[str, str] = {}
    arrived_at: datetime
    copy_of: int | None = Field(description="For a copy, what follows is its original's.")
    copies: int
    split: Literal["train", "dev", "test"] | None = None
    label: str | None = Field(description="A person's or a file's. It is never a model's.")
    label_source: Literal["informant", "file"] | None
    is_disputed: bool
    prediction: Prediction | None = None
    translations: list[TranslationOut]
    awaits_confirmation: bool = False
    handled: Handled | None = None


class Filters(Paging):
    q: str = Field("", max_length=MAX_QUERY, description="Words in the text, the id or a column.")
    external_id: str = Field("", pattern=r"^[^\x00]*$")
    label: str = Field("", description="A label, or `:none`, `:any` or `:urgent`.")
    informant: str = Field("", description="The name of someone who labelled it.")
    since: Day | None = Field(None, description="The first day of arrival, in UTC.")
    until: Day | None = None
    column: str = ""
    value: str = Field(
        "", max_length=MAX_QUERY, description="A star at its end stands for any letters."
    )
    copies_of: Id | None = None


class TriageFilters(Paging):
    list: Literal["people", "model", "alerts", "handled"] = "people"


def _shown(member: Membership, row: Row) -> dict[str, Any]:
    """A reviewer gets what the review page shows."""
    item, original, handling = row.item, row.original, row.handling
    label = "" if member.project.is_treebank else original.label
    shown = {
        "id": item.pk,
        "text": as_seen_by(member, item.text),
        "arrived_at": item.upload.imported_at,
        "copy_of": None if item == original else original.pk,
        "copies": row.copies,
        "label": label or None,
        "label_source": ("informant" if original.is_informants_label else "file")
        if label
        else None,
        "is_disputed": row.is_disputed,
        "translations": [
            {
                "text": as_seen_by(member, each.text),
                "place": as_seen_by(member, each.place),
                "author": str(each.annotation.author),
            }
            for each in row.translations
        ],
    }
    if not member.is_lead:
        return shown
    return shown | {
        "external_id": item.external_id or None,
        "meta": item.meta,
        "split": original.use,
        "prediction": row.said and prediction_of(row.said),
        "awaits_confirmation": row.is_awaited,
        "handled": {"by": str(handling.author), "at": handling.created_at}
        if handling and row.is_handled
        else None,
    }


def _all_shown(member: Membership, ids: list[int]) -> list[dict[str, Any]]:
    return [_shown(member, row) for row in rows_of(member.project, ids)]


def _original(member: Membership, item_id: int) -> Item:
    found = get_object_or_404(member.project.items.exclude(use=Use.SOURCE), pk=item_id)
    return rows_of(member.project, [found.pk])[0].original


@router.get("/projects/{project_id}/items", response=answers({200: Page[ItemOut]}))
def list_items(request: HttpRequest, project_id: PathId, filters: Query[Filters]) -> Any:
    """The oldest first. To follow a project, ask again with the last id as `after`."""
    member = as_lead(request, project_id)
    if unknown := request.GET.keys() - Filters.model_fields.keys():
        raise HttpError(422, f"{min(unknown)}: use one of {', '.join(Filters.model_fields)}.")
    people = dict(member.project.memberships.values_list("user__username", "pk"))
    if filters.informant and filters.informant not in people:
        raise HttpError(422, "informant: nobody in this project has that name.")
    form = SearchForm(member.project, filters.dict() | {"informant": people.get(filters.informant)})
    check(form)
    found = form.matches().only("pk")
    found = found.filter(external_id=filters.external_id) if filters.external_id else found
    return paged(found, filters, lambda page: _all_shown(member, [item.pk for item in page]))


def _record(item: NewItem) -> Record:
    cells = {name: text for name, value in item.meta.items() if (text := cell_text(value))}
    return Record(cell_text(item.text), cell_text(item.id) or None, item.label, cells)


@router.post(
    "/projects/{project_id}/items", response=answers({201: ImportOut, 202: ImportOut}, 409, 413)
)
def add_items(request: HttpRequest, project_id: PathId, new: NewItems, key: Key = "") -> Any:
    """Add all of them, or none. One that the project already has is not added again.

    The answer is 202 while a file is being imported. Then follow the import by its id.
    """
    project, records = as_lead(request, project_id).project, list(map(_record, new.items))
    made = once(request, key, new.model_dump_json(), lambda: posting.post(project, records).pk)
    return outcome_of(project, made, records)


@router.get("/projects/{project_id}/triage", response=answers({200: Page[ItemOut]}))
def list_triage(request: HttpRequest, project_id: PathId, filters: Query[TriageFilters]) -> Any:
    """One of the triage page's lists, in its order. Here `after` counts the rows to pass over."""
    member = of_messages(as_lead(request, project_id))
    end = filters.after + filters.limit
    ids = list(lists.BY_NAME[filters.list](member.project)[filters.after : end + 1])
    shown = _all_shown(member, ids[: filters.limit])
    return {"results": shown, "next": end if len(ids) > filters.limit else None}


@router.get("/projects/{project_id}/items/{item_id}", response=answers({200: ItemOut}))
def get_item(request: HttpRequest, project_id: PathId, item_id: PathId) -> Any:
    """For leads and reviewers."""
    member = as_member(request, project_id, lambda member: member.may_review)
    uses = (*ASKED, Use.COPY) if member.is_lead else ASKED
    item = get_object_or_404(member.project.items, pk=item_id, use__in=uses)
    return _all_shown(member, [item.pk])[0]


@router.delete("/projects/{project_id}/items/{item_id}", response=answers({204: None}, 409))
def erase_item(request: HttpRequest, project_id: PathId, item_id: PathId) -> Any:
    """Erase a message for good, with its copies and every export that may hold it."""
    project = of_messages(as_lead(request, project_id)).project
    if not erasing.erase_message(project, get_object_or_404(project.items, pk=item_id)):
        raise HttpError(409, "A file that may hold it waits to be imported. Import or discard it.")
    return Status(204, None)


@router.put("/projects/{project_id}/items/{item_id}/handled", response=answers({204: None}))
def mark_handled(request: HttpRequest, project_id: PathId, item_id: PathId) -> Any:
    member = of_messages(as_lead(request, project_id))
    desk.set_handled(member, _original(member, item_id), True)
    return Status(204, None)


@router.delete("/projects/{project_id}/items/{item_id}/handled", response=answers({204: None}))
def reopen(request: HttpRequest, project_id: PathId, item_id: PathId) -> Any:
    member = of_messages(as_lead(request, project_id))
    desk.set_handled(member, _original(member, item_id), False)
    return Status(204, None)


@router.put("/projects/{project_id}/items/{item_id}/confirmation", response=answers({204: None}))
def ask_to_confirm(request: HttpRequest, project_id: PathId, item_id: PathId) -> Any:
    """Ask an informant to confirm the message, and to add a translation and a place."""
    member = of_messages(as_lead(request, project_id))
    desk.ask_to_confirm(member.project, _original(member, item_id))
    return Status(204, None)
