from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError
from pydantic import StrictBool

from webapp.api.predictions import ZIP
from webapp.api.requests import Key, Page, Paging, PathId, answers, as_lead, check, once, paged
from webapp.datasets import versions, views
from webapp.datasets.forms import DatasetForm
from webapp.datasets.models import Content, Dataset, Format
from webapp.jobs.models import Kind

router = Router(tags=["exports"])


class NewExport(Schema):
    model_config = {"extra": "forbid"}  # a misspelt option must not publish what it was to hide

    format: Format = Field(examples=["csv"])
    content: Content = Content.LABELLED
    is_binary: StrictBool = False
    has_predictions: StrictBool = False
    is_for_publishing: StrictBool = Field(True, description="Masks numbers, addresses and handles.")
    keeps_columns: StrictBool = Field(False, description="The imported ones, when publishing.")


class ExportOut(Schema):
    number: int
    state: Literal["waiting", "running", "failed", "done"]
    detail: str
    created_at: datetime
    options: NewExport
    row_count: int
    checksums: dict[str, str] = Field(description="The SHA-256 of each file in it.")


def _shown(dataset: Dataset) -> dict[str, Any]:
    job = dataset.project.jobs.filter(kind=Kind.EXPORT, subject=dataset.pk).first()
    # Read again, since its job may have ended in between.
    dataset = get_object_or_404(Dataset, pk=dataset.pk) if not (job or dataset.file) else dataset
    state, detail = (
        (job.state, job.cause or job.stage) if job and not dataset.file else ("done", "")
    )
    options = {name: getattr(dataset, name) for name in NewExport.model_fields}
    return vars(dataset) | {"state": state, "detail": detail, "options": options}


@router.get("/projects/{project_id}/exports", response=answers({200: Page[ExportOut]}))
def list_exports(request: HttpRequest, project_id: PathId, paging: Query[Paging]) -> Any:
    datasets = as_lead(request, project_id).project.datasets.all()
    return paged(datasets, paging, lambda page: list(map(_shown, page)), by="number")


@router.post("/projects/{project_id}/exports", response=answers({202: ExportOut}, 409))
def create_export(request: HttpRequest, project_id: PathId, new: NewExport, key: Key = "") -> Any:
    """Freeze a version. Its file can be fetched once its state is `done`."""
    member = as_lead(request, project_id)
    form = DatasetForm(
        new.dict(), instance=Dataset(project=member.project, author_id=member.user_id)
    )
    check(form)

    def freeze() -> int:
        if not versions.freeze(form.instance):
            raise HttpError(409, f"A project keeps {versions.MAX_VERSIONS} versions. Delete one.")
        return form.instance.pk

    made = once(request, key, new.model_dump_json(), freeze)
    return Status(202, _shown(get_object_or_404(member.project.datasets, pk=made)))


@router.get("/projects/{project_id}/exports/{number}", response=answers({200: ExportOut}))
def get_export(request: HttpRequest, project_id: PathId, number: PathId) -> Any:
    return _shown(get_object_or_404(as_lead(request, project_id).project.datasets, number=number))


@router.get(
    "/projects/{project_id}/exports/{number}/file", response=answers({}, 409), openapi_extra=ZIP
)
def download_export(request: HttpRequest, project_id: PathId, number: PathId) -> Any:
    project = as_lead(request, project_id).project
    dataset = get_object_or_404(project.datasets, number=number)
    if not dataset.file:
        raise HttpError(409, "It is not done yet.")
    return views.whole(dataset)


@router.delete("/projects/{project_id}/exports/{number}", response=answers({204: None}))
def delete_export(request: HttpRequest, project_id: PathId, number: PathId) -> Any:
    versions.delete(as_lead(request, project_id).project.datasets.filter(number=number))
    return Status(204, None)
