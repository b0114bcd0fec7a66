from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from webapp.api.requests import Page, Paging, PathId, answers, as_lead, paged
from webapp.jobs.models import Kind, State
from webapp.jobs.requests import retry

router = Router(tags=["jobs"])


class JobOut(Schema):
    id: int
    kind: Kind
    state: State
    stage: str
    done: int
    total: int = Field(description="0 when it is not known.")
    cause: str = Field(description="Why it failed.")


@router.get("/projects/{project_id}/jobs", response=answers({200: Page[JobOut]}))
def list_jobs(request: HttpRequest, project_id: PathId, paging: Query[Paging]) -> Any:
    """A job that succeeds leaves this list, so an empty one means that all is done."""
    return paged(as_lead(request, project_id).project.jobs.all(), paging)


@router.get("/projects/{project_id}/jobs/{job_id}", response=answers({200: JobOut}))
def get_job(request: HttpRequest, project_id: PathId, job_id: PathId) -> Any:
    return get_object_or_404(as_lead(request, project_id).project.jobs, pk=job_id)


@router.post("/projects/{project_id}/jobs/{job_id}/retry", response=answers({204: None}))
def retry_job(request: HttpRequest, project_id: PathId, job_id: PathId) -> Any:
    """A new job replaces one that has failed. Any other is left alone."""
    retry(as_lead(request, project_id).project.jobs.filter(pk=job_id))
    return Status(204, None)
