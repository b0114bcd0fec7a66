from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError
from pydantic import StrictBool

from webapp.api.requests import (
    Key,
    Page,
    Paging,
    PathId,
    answers,
    as_member,
    check,
    once,
    paged,
    token_of,
)
from webapp.projects import lifecycle
from webapp.projects.forms import NewProjectForm
from webapp.projects.models import Admission, Membership, Project, Role

router = Router(tags=["projects"])


class NewProject(Schema):
    name: str = Field(min_length=1, max_length=100, examples=["Flood"])
    kind: Literal["messages", "treebank"] = "messages"
    labels: list[str] = Field(
        [], max_length=30, description="The most important first. None gives the urgency levels."
    )
    labels_are_ordered: StrictBool = False


class ProjectOut(Schema):
    id: int
    name: str
    kind: str
    role: Role = Field(description="Yours.")
    labels: list[str] = Field(description="Those that a person can give, the most important first.")
    item_count: int = Field(description="Copies are not counted.")
    created_at: datetime


def _shown(member: Membership) -> dict[str, Any]:
    project = member.project
    labels = [] if project.is_treebank else [choice.name for choice in project.choices]
    return {**vars(project), "role": member.role, "labels": labels}


@router.get("/projects", response=answers({200: Page[ProjectOut]}))
def list_projects(request: HttpRequest, paging: Query[Paging]) -> Any:
    token = token_of(request)
    members = token.user.memberships.filter(admission=Admission.ADMITTED).select_related("project")
    members = members.filter(project=token.project_id) if token.project_id else members
    return paged(members, paging, lambda page: list(map(_shown, page)), by="project_id")


@router.post("/projects", response=answers({201: ProjectOut}, 409))
def create_project(request: HttpRequest, new: NewProject, key: Key = "") -> Any:
    """For the installation's administrator, with a token for all projects."""
    token = token_of(request)
    if token.project_id or not token.user.is_superuser:
        raise HttpError(403, "That takes the administrator's token for all projects.")
    own_labels = "\n".join(new.labels) if new.kind == "messages" else ""
    form = NewProjectForm(new.dict() | {"own_labels": own_labels}, instance=Project(kind=new.kind))
    check(form)
    made = once(
        request,
        key,
        new.model_dump_json(),
        lambda: lifecycle.create_project(form.instance, token.user).pk,
    )
    return Status(201, _shown(as_member(request, made)))


@router.get("/projects/{project_id}", response=answers({200: ProjectOut}))
def get_project(request: HttpRequest, project_id: PathId) -> Any:
    return _shown(as_member(request, project_id))
