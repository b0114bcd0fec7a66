import hashlib
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.errors import HttpError

from ml_core.data.readers import check_format
from ml_core.data.records import Record
from ml_core.data.tables import ReadOptions
from webapp.api.requests import MAX_PAGE, Key, PathId, answers, as_lead, in_our_terms, once
from webapp.jobs.models import Kind
from webapp.projects import lifecycle, posting
from webapp.projects.models import Project, Upload

router = Router(tags=["imports"])

Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]


class FileOptions(Schema):
    text_column: Name | None = Field(None, description="Columns are guessed unless they are named.")
    id_column: Name | None = None
    label_column: Name | None = None
    encoding: Name | None = Field(None, examples=["utf-8"])
    sheet: Name | None = None
    is_source: bool = Field(False, description="It holds labelled examples from elsewhere.")


class ImportOut(Schema):
    id: int
    state: Literal["waiting", "running", "failed", "done"]
    detail: str = Field(description="What was added, how far it has got, or why it failed.")
    added: int
    item_ids: list[int | None] = Field(
        description="In answer to posted items, an id for each in turn, new or not. "
        f"Otherwise, those of the first {MAX_PAGE:,} that it added."
    )


def _shown(upload: Upload) -> dict[str, Any]:
    if upload.imported_at:
        ids = upload.items.order_by("pk").values_list("pk", flat=True)[:MAX_PAGE]
        return {
            "id": upload.pk,
            "state": "done",
            "detail": upload.summary,
            "added": upload.items.count(),
            "item_ids": list(ids),
        }
    job = upload.project.jobs.filter(kind=Kind.IMPORT, subject=upload.pk).first()
    state, detail = (job.state, job.cause or job.stage) if job else ("waiting", "")
    return {
        "id": upload.pk,
        "state": state,
        "detail": in_our_terms(detail),
        "added": 0,
        "item_ids": [],
    }


def outcome_of(project: Project, upload_id: int, posted: Sequence[Record] = ()) -> Status:
    upload = get_object_or_404(project.uploads, pk=upload_id)
    shown = _shown(upload)
    if upload.imported_at and posted and not project.is_treebank:
        shown["item_ids"] = posting.ids_of(project, posted)
    return Status(201 if upload.imported_at else 202, shown)


@router.post(
    "/projects/{project_id}/imports", response=answers({201: ImportOut, 202: ImportOut}, 409, 413)
)
def import_file(
    request: HttpRequest,
    project_id: PathId,
    file: File[UploadedFile],
    chosen: Form[FileOptions],
    key: Key = "",
) -> Any:
    """Import a file of any kind that the import page takes."""
    project = as_lead(request, project_id).project
    check_format(file.name or "")
    checksum = hashlib.sha256()
    for chunk in file.chunks():
        checksum.update(chunk)
    # Stored first, since a large file must not be copied inside a transaction.
    upload = lifecycle.receive(project, file, chosen.is_source)

    def start() -> int:
        lifecycle.start_import(upload, ReadOptions(**chosen.dict(exclude={"is_source"})), {})
        return upload.pk

    made = None
    try:
        made = once(request, key, f"{chosen} {checksum.hexdigest()}", start)
    finally:
        if made != upload.pk:
            lifecycle.discard(upload)
    return outcome_of(project, made)


@router.get("/projects/{project_id}/imports/{import_id}", response=answers({200: ImportOut}))
def get_import(request: HttpRequest, project_id: PathId, import_id: PathId) -> Any:
    return _shown(get_object_or_404(as_lead(request, project_id).project.uploads, pk=import_id))


@router.delete("/projects/{project_id}/imports/{import_id}", response=answers({204: None}, 409))
def discard_import(request: HttpRequest, project_id: PathId, import_id: PathId) -> Any:
    """Forget a file that failed, or that still waits."""
    upload = get_object_or_404(as_lead(request, project_id).project.uploads, pk=import_id)
    if upload.imported_at or not lifecycle.discard(upload):
        raise HttpError(409, "It has been imported, or is being imported now.")
    return Status(204, None)
