from collections.abc import Callable

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode

from ml_core.data.text import digest
from webapp.learning import panels
from webapp.projects.access import in_english
from webapp.projects.models import Membership, Project, ProjectKind
from webapp.treebank import panels as tree_panels

# Each kind's panels, in order: a template, and what fills it.
_PANELS: dict[str, dict[str, tuple[str, Callable[[Project], panels.Context]]]] = {
    ProjectKind.MESSAGES: {
        "joiners": ("people/joiners.html", panels.joiners),
        "status": ("learning/status.html", panels.status),
        "urgent": ("learning/urgent.html", panels.urgent),
        "model": ("learning/model.html", panels.model),
    },
    ProjectKind.TREEBANK: {
        "joiners": ("people/joiners.html", panels.joiners),
        "status": ("learning/status.html", panels.status),
        "parser": ("treebank/parser.html", tree_panels.parser),
        "progress": ("treebank/progress.html", tree_panels.progress),
    },
}


def overview(request: HttpRequest, member: Membership) -> HttpResponseBase:
    if not member.is_lead:
        return redirect("label", member.project_id)
    return _overview(request, member)


@in_english
def _overview(request: HttpRequest, member: Membership) -> HttpResponse:
    shown = [panel_of(member, name) for name in _PANELS[member.project.kind]]
    return render(request, "learning/overview.html", {"member": member, "panels": shown})


def panel(request: HttpRequest, member: Membership, name: str) -> HttpResponse:
    if name not in _PANELS[member.project.kind]:
        raise Http404
    return refreshed(request, panel_of(member, name))


def refreshed(request: HttpRequest, panel: dict[str, str]) -> HttpResponse:
    # Replacing a panel with itself would drop the reader's selection and focus.
    if request.GET.get("shown") == panel["version"]:
        return HttpResponse(status=204)
    return render(request, "learning/panel.html", {"panel": panel})


def panel_of(member: Membership, name: str) -> dict[str, str]:
    project = member.project
    template, gather = _PANELS[project.kind][name]
    html = render_to_string(template, {"member": member, "project": project, **gather(project)})
    return live_panel(name, reverse("panel", args=[project.pk, name]), html)


def live_panel(name: str, path: str, html: str, **query: str) -> dict[str, str]:
    version = str(digest(html))
    url = f"{path}?{urlencode({**query, 'shown': version})}"
    return {"name": name, "html": html, "version": version, "url": url}
