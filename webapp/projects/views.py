from typing import cast

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.forms import ModelForm
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.models import User
from webapp.annotation.labels import labelled_count
from webapp.projects import lifecycle
from webapp.projects.downloads import download_of
from webapp.projects.exporting import export_chunks
from webapp.projects.models import Admission, Membership, Project
from webapp.projects.wordings import WordingForm

_CONTENT_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}


def home(request: HttpRequest) -> HttpResponse:
    members = cast(User, request.user).memberships.exclude(admission=Admission.REMOVED)
    members = members.select_related("project").order_by("-project")
    has_sample = any(member.project.is_sample for member in members)
    return render(request, "projects/home.html", {"members": members, "has_sample": has_sample})


def create(request: HttpRequest, kind: str, form_class: type[ModelForm]) -> HttpResponse:
    lead = _administrator(request)
    form = form_class(request.POST or None, instance=Project(kind=kind))
    if form.is_valid():
        return redirect("import", lifecycle.create_project(form.instance, lead).pk)
    return render(request, "projects/create.html", {"form": form})


@require_POST
def sample(request: HttpRequest) -> HttpResponse:
    return redirect("overview", lifecycle.create_sample_project(_administrator(request)).pk)


def _administrator(request: HttpRequest) -> User:
    user = cast(User, request.user)
    if not user.is_superuser:
        raise PermissionDenied
    return user


def edit(request: HttpRequest, member: Membership, form_class: type[ModelForm]) -> HttpResponse:
    form = form_class(request.POST or None, instance=member.project)
    if form.is_valid():
        lifecycle.save_settings(form.instance, list(form.fields))
        messages.success(request, "Settings saved.")
        return redirect("overview", member.project_id)
    return render(request, "projects/settings.html", {"member": member, "form": form})


def wording(request: HttpRequest, member: Membership) -> HttpResponse:
    form = WordingForm(request.POST or None, instance=member.project)
    if form.is_valid():
        member.project.wordings = form.wordings()
        member.project.save(update_fields=["guidelines", "wordings"])
        messages.success(request, "Saved. Informants see it when they next open their page.")
        return redirect("wording", member.project_id)
    return render(request, "projects/wording.html", {"member": member, "form": form})


def to_export(project: Project) -> dict[str, int]:
    return {"labelled": labelled_count(project)}


def download(
    request: HttpRequest, member: Membership, scope: str, extension: str
) -> StreamingHttpResponse:
    if scope not in ("labelled", "all") or extension not in _CONTENT_TYPES:
        raise Http404
    chunks = export_chunks(member.project, f".{extension}", labelled_only=scope == "labelled")
    return download_of(member.project, f"{scope}.{extension}", _CONTENT_TYPES[extension], chunks)
