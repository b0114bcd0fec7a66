from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from ml_core.data.text import digest
from webapp.learning.panels import PANELS, full_ranking
from webapp.projects.access import for_leads, for_members
from webapp.projects.models import Membership


@for_members
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    if not member.is_lead:
        return redirect("label", member.project_id)
    panels = {name: _render_panel(member, name) for name in PANELS}
    return render(request, "learning/overview.html", {"member": member, "panels": panels})


@for_leads
def panel(request: HttpRequest, member: Membership, name: str) -> HttpResponse:
    if name not in PANELS:
        raise Http404
    panel = _render_panel(member, name)
    # Replacing a panel with itself would drop the reader's selection and focus.
    if request.GET.get("shown") == panel["version"]:
        return HttpResponse(status=204)
    return render(request, "learning/panel.html", {"member": member, "panel": panel})


def _render_panel(member: Membership, name: str) -> dict[str, str]:
    project = member.project
    html = render_to_string(f"learning/{name}.html", {"project": project, **PANELS[name](project)})
    return {"name": name, "html": html, "version": str(digest(html))}


@for_leads
def ranking(request: HttpRequest, member: Membership) -> HttpResponse:
    context = {"member": member, "project": member.project, **full_ranking(member.project)}
    return render(request, "learning/ranking.html", context)
