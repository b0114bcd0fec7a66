"""The lead's pages of a treebank."""

from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.jobs.live import publish
from webapp.jobs.models import Kind, State
from webapp.jobs.requests import request_job
from webapp.projects.downloads import download_of
from webapp.projects.models import ASKED, Membership, Project
from webapp.treebank import exporting, scheme, search, tunings
from webapp.treebank.storing import own_trees

_SENTENCES_A_PAGE = 25


def sentences(request: HttpRequest, member: Membership) -> HttpResponse:
    form = search.SearchForm(request.GET)
    context = {"member": member, "form": form, "labels": scheme.offered(member.project)}
    if form.is_valid():
        found = list(search.matching_trees(member.project, form).values_list("pk", flat=True))
        page = Paginator(found, _SENTENCES_A_PAGE).get_page(request.GET.get("page"))
        shown = own_trees(member.project).filter(pk__in=page.object_list).select_related("item")
        context |= {"page": page, "hits": list(search.hits(list(shown.order_by("pk")), form))}
    return render(request, "treebank/sentences.html", context)


def to_export(project: Project) -> dict[str, list[tuple[str, int]]]:
    released = exporting.released(project)
    counts = dict(released.values_list("item__use").annotate(Sum("sentence_count")))
    return {"splits": [(use.value, counts[use]) for use in ASKED if use in counts]}


def download(
    request: HttpRequest, member: Membership, scope: str, extension: str
) -> StreamingHttpResponse:
    if scope not in ("all", *ASKED) or extension != "conllu":
        raise Http404
    project = member.project
    chunks = exporting.everything(project) if scope == "all" else exporting.finished(project, scope)
    return download_of(project, f"{scope}.conllu", "text/plain", chunks)


@require_POST
def tuning(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    jobs = project.jobs.filter(kind=Kind.TUNE).exclude(state=State.FAILED)
    if "cancel" in request.POST:
        jobs.delete()  # its worker finds that out at its next step
        publish(project.pk)
    elif "activate" in request.POST:
        if latest := project.tunings.exclude(folder="").order_by("pk").last():
            tunings.activate(latest)
    elif not jobs.exists():
        request_job(project.pk, Kind.TUNE)
    return redirect("overview", project.pk)
