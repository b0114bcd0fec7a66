"""The triage page, the alert threshold, and the browser of all messages."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from webapp.learning.guesses import state_of
from webapp.learning.quality import Tested
from webapp.learning.sampling import held_out_labels
from webapp.learning.views import live_panel, panel_of, refreshed
from webapp.projects.models import ASKED, HELD_OUT, Membership, Project
from webapp.triage import desk, lists
from webapp.triage.rows import rows_of
from webapp.triage.search import SearchForm

_ROWS_A_COLUMN, _ROWS_A_PAGE, _LATEST = 10, 25, 3
_MOST_COUNTED = 1000  # so that a search for common words can stop early
_STEPS = (5, 10, 20, 30, 40, 50, 60, 70, 80, 90)


def triage(request: HttpRequest, member: Membership) -> HttpResponse:
    project, shown, number = (
        member.project,
        request.GET.get("list", ""),
        request.GET.get("page", ""),
    )
    called, alerts = lists.CalledUrgent(project), lists.alerts(project)
    latest_calls = called.latest(_LATEST)
    context = {
        "member": member,
        "project": project,
        "shown": shown if shown in lists.BY_NAME else "",
        "called_count": len(called),
        "alert_count": (alert_count := alerts.count()),
        "has_more_alerts": alert_count > lists.MOST_GUESSED // 2
        and alert_count == lists.guessed(project).count(),
        "most_guessed": lists.MOST_GUESSED,
        "threshold": lists.threshold_of(project),
        # The page raises a notification when any of these rises.
        "last_call": latest_calls[0][0] if latest_calls else 0,
        "last_reopened": lists.last_reopened(project),
        "last_alert": alerts.order_by("-item").first() or 0,
    }
    if shown in lists.BY_NAME:
        page = Paginator(lists.BY_NAME[shown](project), _ROWS_A_PAGE).get_page(number)
        context |= {"page": page, "rows": rows_of(project, page.object_list)}
    else:
        context |= _both_lists(project, called[:_ROWS_A_COLUMN], [pk for _, pk in latest_calls])
    html = render_to_string("triage/lists.html", context)
    panel = live_panel("lists", request.path, html, list=shown, page=number)
    if "shown" in request.GET:
        return refreshed(request, panel)
    panels = [panel_of(member, "status"), panel]
    return render(request, "triage/triage.html", {"member": member, "panels": panels})


def _both_lists(project: Project, called: list[int], latest_calls: list[int]) -> dict[str, Any]:
    """The latest call and the latest arrival are in sight, however low they rank."""
    guessed = list(lists.guessed(project)[:_ROWS_A_COLUMN])
    parts = {
        "called": called,
        "guessed": guessed,
        "latest_calls": [pk for pk in latest_calls if pk not in called],
        "arrivals": [pk for pk in lists.arrivals(project)[:_LATEST] if pk not in called + guessed],
    }
    rows = {
        row.item.pk: row for row in rows_of(project, {pk for ids in parts.values() for pk in ids})
    }
    return {name: [rows[pk] for pk in ids if pk in rows] for name, ids in parts.items()}


@require_POST
def act(request: HttpRequest, member: Membership, item_id: int) -> HttpResponse:
    item = get_object_or_404(member.project.items, pk=item_id, use__in=ASKED)
    deed = request.POST.get("do")
    if deed == "confirm":
        desk.ask_to_confirm(member.project, item)
    elif deed in ("handle", "reopen"):
        desk.set_handled(member, item, deed == "handle")
    response = render(request, "triage/done.html", {"member": member, "item": item, "deed": deed})
    return trigger_client_event(response, "changed")


class AlertForm(forms.Form):
    alert_percent = forms.IntegerField(min_value=1, max_value=99, required=False)
    confirms_top = forms.IntegerField(
        label="Have the top of each list confirmed and translated: how many messages",
        help_text="With 0, informants are asked only when you ask.",
        min_value=0,
        max_value=desk.MOST_CONFIRMED,
    )
    follows_model = forms.BooleanField(
        label="Let each new model choose its own threshold", required=False
    )


def alerts(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    tried = request.GET.get("alert_percent", "")[:2]
    follows = project.alert_percent is None and not tried
    initial = {"confirms_top": project.confirms_top, "follows_model": follows}
    form = AlertForm(request.POST or None, initial=initial)
    if form.is_valid():
        chosen = form.cleaned_data
        project.alert_percent = None if chosen["follows_model"] else chosen["alert_percent"]
        project.confirms_top = chosen["confirms_top"]
        desk.save_alerts(project)
        messages.success(request, "Saved.")
        return redirect("triage", project.pk)
    threshold = int(tried) / 100 if tried.isdecimal() else lists.threshold_of(project) or 0.5
    context = {"member": member, "project": project, "form": form, "threshold": threshold}
    if version := state_of(project).active:
        tested = Tested.of(version, held_out_labels(project, HELD_OUT))
        catch = tested.catch_of(tested.chances >= threshold)
        context |= {
            "tested": tested,
            "catch": catch,
            "missed": rows_of(project, catch.missed[:_ROWS_A_PAGE]),
            "steps": [(step, tested.catch_of(tested.chances >= step / 100)) for step in _STEPS],
        }
    return render(request, "triage/alerts.html", context)


def browse(request: HttpRequest, member: Membership) -> HttpResponse:
    """One scan finds the page and counts what follows it."""
    project, before = member.project, request.GET.get("before", "")[:18]
    form = SearchForm(project, request.GET)
    context = {"member": member, "project": project, "form": form, "is_later": before.isdecimal()}
    if form.is_valid():
        found = form.matches().filter(**{"pk__lt": before} if before.isdecimal() else {})
        ids = list(found.values_list("pk", flat=True)[: _MOST_COUNTED + 1])
        context |= {
            "rows": rows_of(project, ids[:_ROWS_A_PAGE]),
            "count": min(len(ids), _MOST_COUNTED),
            "has_many": len(ids) > _MOST_COUNTED,
            "before": ids[_ROWS_A_PAGE - 1] if len(ids) > _ROWS_A_PAGE else None,
        }
    return render(request, "triage/browse.html", context)
