from itertools import groupby
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from ml_core.catalog.method import DATASET
from ml_core.catalog.methods import METHODS
from ml_core.errors import InputError
from webapp.jobs.models import QUEUES, Job, Kind, State, kinds_in
from webapp.jobs.recovery import unserved_queues
from webapp.methods import adoption, runs
from webapp.methods.forms import MethodForm
from webapp.methods.models import Ending, Run
from webapp.projects.downloads import folder_download
from webapp.projects.models import Admission, Membership, Project, Role


def catalog(request: HttpRequest, member: Membership) -> HttpResponse:
    families = groupby(METHODS.values(), lambda method: method.family)
    context = {
        "member": member,
        "families": [(family, list(methods)) for family, methods in families],
        "runs": member.project.runs.select_related("author").defer("log").order_by("-pk"),
    }
    return render(request, "methods/catalog.html", context)


def method(request: HttpRequest, member: Membership, method: str) -> HttpResponse:
    if method not in METHODS:
        raise Http404
    project, data = member.project, (request.POST, request.FILES) * (request.method == "POST")
    form = MethodForm(project, METHODS[method], *data, earlier=request.GET.get("run", ""))
    if form.is_valid() and project.runs.count() >= runs.MAX_RUNS:
        form.add_error(None, f"A project keeps {runs.MAX_RUNS} runs. Delete one.")
    if form.is_valid():
        return redirect("run", project.pk, runs.start(member, form).pk)
    return render(request, "methods/method.html", {"member": member, "form": form})


def run(request: HttpRequest, member: Membership, run_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.runs, pk=run_id)
    if request.method == "POST":
        return _act(request, member, found)
    job = runs.job_of(found).first()
    if job and job.state == State.FAILED and not found.ending:
        found.ending, found.cause = Ending.FAILED, job.cause
    context: dict[str, Any] = {"member": member, "run": found, "job": job}
    context["is_stalled"] = QUEUES[Kind.RUN] in unserved_queues()
    kinds = kinds_in(QUEUES[Kind.RUN])
    context["ahead"] = Job.objects.filter(kind__in=kinds, state=State.RUNNING).first()
    if found.ending == Ending.DONE:
        context["projects"] = _able_to_use(member, found)
        context["takers"] = [
            method
            for method in METHODS.values()
            if any(method.takes(entry, found.declared) for entry in method.inputs)
        ]
    return render(request, "methods/run.html", context)


def download(request: HttpRequest, member: Membership, run_id: int) -> HttpResponseBase:
    found = get_object_or_404(member.project.runs, pk=run_id, ending=Ending.DONE)
    return folder_download(member.project, f"{found.method}-{found.pk}", found.result)


def _able_to_use(member: Membership, run: Run) -> QuerySet[Project]:
    led = Membership.objects.filter(
        user=member.user_id, role=Role.LEAD, admission=Admission.ADMITTED
    )
    projects = Project.objects.filter(pk__in=led.values("project"))
    return projects.filter(kind=adoption.kind_served(run) or "").order_by("name")


def _act(request: HttpRequest, member: Membership, run: Run) -> HttpResponse:
    deed, chosen = request.POST.get("do"), request.POST.get("project", "")[:18]
    if deed == "delete":
        runs.delete(member.project.runs.filter(pk=run.pk))
        return redirect("methods", member.project_id)
    if deed == "cancel":
        runs.cancel(run)
    elif deed == "use" and run.ending == Ending.DONE and chosen.isdecimal():
        project = get_object_or_404(_able_to_use(member, run), pk=chosen)
        if run.declared.output == DATASET:
            return redirect("preview", project.pk, adoption.as_source(run, project).pk)
        try:
            adoption.as_model(run, project)
        except InputError as error:
            messages.error(request, f"This project cannot use it. {error}")
        else:
            messages.success(
                request, f"{run.title} is now this project’s model. See how it scores."
            )
            return redirect("overview", project.pk)
    return redirect("run", member.project_id, run.pk)
