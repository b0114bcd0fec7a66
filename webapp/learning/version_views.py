"""The pages of the model's versions."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from webapp.learning import charts, panels, quality, trials, versions
from webapp.learning.guesses import state_of
from webapp.learning.models import ModelVersion
from webapp.learning.quality import Tested
from webapp.learning.sampling import held_out_labels
from webapp.projects.access import View
from webapp.projects.downloads import folder_download
from webapp.projects.models import Membership, Project
from webapp.triage.rows import rows_of

_MESSAGES_SHOWN = 100


class TrialForm(forms.Form):
    text = forms.CharField(
        label="A message, in any language",
        max_length=trials.MAX_CHARACTERS,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
    )


def _of_a_version(view: Callable[..., HttpResponseBase]) -> View:
    def found(request: HttpRequest, member: Membership, number: int) -> HttpResponseBase:
        if version := member.project.versions.filter(number=number).first():
            return view(request, member, version)
        messages.info(request, f"Version {number} is not kept. Pin a version to keep it.")
        return redirect("model", member.project_id)

    return found


def model(request: HttpRequest, member: Membership) -> HttpResponse:
    if active := state_of(member.project).active:
        active.project = member.project
        return _show(request, member, active)
    return render(request, "learning/no_model.html", {"member": member})


def _show(request: HttpRequest, member: Membership, version: ModelVersion) -> HttpResponse:
    project, labels = member.project, held_out_labels(member.project)
    project.versions.filter(pk=version.pk).update(looked_at=timezone.now())
    tested, column = Tested.of(version, labels), request.GET.get("column", "")
    titles = project.titles
    context = panels.scores(project, tested) | {
        "member": member,
        "project": project,
        "suits": versions.suits(version, project),
        "kept": [Tested.of(each, labels) for each in project.versions.order_by("-number")],
        "taught": [(titles.get(name, name), n) for name, n in version.label_counts.items()],
        "form": TrialForm(),
    }
    if tested.score:
        context |= _confusion(project, tested, request.GET.get("cell", ""))
        context |= {"column": column, "groups": column and quality.by_column(tested, column)}
    if tested.score and tested.catch.sought:
        context["precision"] = charts.precision_and_recall(tested)
        context["calibration"] = charts.calibration(tested)
    return render(request, "learning/version.html", context)


version = _of_a_version(_show)


def _confusion(project: Project, tested: Tested, chosen: str) -> dict[str, Any]:
    """Return the matrix, the most important outcome first, and the messages in a chosen cell."""
    titles = [project.titles.get(name, name) for name in tested.version.outcomes]
    counts = tested.confusion
    places = [p for p in reversed(range(tested.classes)) if counts[p].any() or counts[:, p].any()]
    cells = {f"{true}-{said}": (true, said) for true in places for said in places}
    found: dict[str, Any] = {
        "headings": [titles[place] for place in places],
        "matrix": [
            (
                titles[true],
                [(f"{true}-{said}", counts[true, said], true == said) for said in places],
            )
            for true in places
        ],
    }
    if chosen in cells:
        true, said = cells[chosen]
        ids = tested.ids[(tested.true == true) & (tested.said == said)].tolist()
        rows = rows_of(project, ids[:_MESSAGES_SHOWN])
        found["cell"] = {
            "true": titles[true],
            "said": titles[said],
            "rows": rows,
            "count": len(ids),
        }
    return found


@_of_a_version
def compare(request: HttpRequest, member: Membership, version: ModelVersion) -> HttpResponse:
    project, number = member.project, request.GET.get("with", "")[:9]
    if not (other := project.versions.filter(number=number if number.isdecimal() else 0).first()):
        messages.info(request, "That version is not kept. Choose another.")
        return redirect("version", project.pk, version.number)
    labels, pair = held_out_labels(project), (version, other)
    older, newer = sorted(pair, key=lambda each: each.number)
    found = quality.compare(Tested.of(older, labels), Tested.of(newer, labels))
    context: dict[str, Any] = {
        "member": member,
        "project": project,
        "older": older,
        "newer": newer,
        "found": found,
    }
    if found:
        context["sides"] = (found.before, found.after)
        context["mended"] = rows_of(project, found.mended[:_MESSAGES_SHOWN])
        context["spoiled"] = rows_of(project, found.spoiled[:_MESSAGES_SHOWN])
    return render(request, "learning/compare.html", context)


@require_POST
@_of_a_version
def pin(request: HttpRequest, member: Membership, version: ModelVersion) -> HttpResponse:
    if "release" in request.POST:
        versions.pin(member.project, None)
        messages.success(request, "Triage follows the newest version again, from the next refit.")
    elif versions.pin(member.project, version):
        messages.success(request, f"Triage now uses version {version.number}, until you unpin it.")
    else:
        messages.error(request, "That version has other labels or another encoder.")
    return redirect("model", member.project_id)


@_of_a_version
def download(request: HttpRequest, member: Membership, version: ModelVersion) -> HttpResponseBase:
    return folder_download(member.project, f"model-{version.number}", version.stored)


@require_POST
@_of_a_version
def try_text(request: HttpRequest, member: Membership, version: ModelVersion) -> HttpResponse:
    form = TrialForm(request.POST)
    if not form.is_valid():
        return render(request, "learning/trial.html", {"failure": form.errors["text"][0]})
    return trial(request, member, trials.start(version, [form.cleaned_data["text"]]).pk)


def trial(request: HttpRequest, member: Membership, trial_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.trials, pk=trial_id)
    context: dict[str, Any] = {"trial": found, "failure": trials.failure_of(found)}
    for said in trials.answers_of(found):
        titles, chances = member.project.titles, said.probabilities
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[:5]
        context["label"] = titles.get(said.label, said.label)
        context["chances"] = [(titles.get(name, name), chances[name]) for name in likeliest]
    return render(request, "learning/trial.html", context)
