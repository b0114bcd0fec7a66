"""The export page, and the files of its versions."""

import zipfile
from collections.abc import Callable, Iterator

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ml_core.data.writers import TEXT_WRITERS
from webapp.datasets import versions
from webapp.datasets.forms import DatasetForm
from webapp.datasets.models import Content, Dataset
from webapp.datasets.rows import Rows
from webapp.jobs.models import Kind, State
from webapp.projects.downloads import download_of, file_name
from webapp.projects.models import Membership, Project
from webapp.review import exporting


def export(
    request: HttpRequest, member: Membership, template: str, gather: Callable[[Project], dict]
) -> HttpResponse:
    """`template` and `gather` add what each kind of project has to download as it stands."""
    project = member.project
    form = DatasetForm(
        request.POST or None, instance=Dataset(project=project, author_id=member.user_id)
    )
    if form.is_valid():
        if not versions.freeze(form.instance):
            messages.error(
                request, f"A project keeps {versions.MAX_VERSIONS} versions. Delete one."
            )
        return redirect(f"{request.path}#versions")
    jobs = {job.subject: job for job in project.jobs.filter(kind=Kind.EXPORT)}
    datasets = project.datasets.select_related("author").order_by("-number")
    context = {
        "member": member,
        "form": form,
        "versions": [(dataset, jobs.get(dataset.pk)) for dataset in datasets],
        "is_working": any(job.state != State.FAILED for job in jobs.values()),
    }
    return render(request, template, context | gather(project))


def download(request: HttpRequest, member: Membership, number: int) -> StreamingHttpResponse:
    """Give the whole zip file, or with `?file=` one file from it."""
    dataset = get_object_or_404(member.project.datasets.exclude(file=""), number=number)
    name = request.GET.get("file")
    if name and name not in dataset.checksums:
        raise Http404
    if not name:
        return whole(dataset)
    ending = f"v{number}-{name.rpartition('/')[2]}"
    return download_of(member.project, ending, "application/octet-stream", _unpacked(dataset, name))


def whole(dataset: Dataset) -> FileResponse:
    name = file_name(dataset.project, f"v{dataset.number}.zip")
    return FileResponse(dataset.file.open("rb"), as_attachment=True, filename=name)


def _unpacked(dataset: Dataset, name: str) -> Iterator[bytes]:
    with dataset.file.open("rb") as packed, zipfile.ZipFile(packed).open(name) as stream:
        yield from iter(lambda: stream.read(2**16), b"")


@require_POST
def delete(request: HttpRequest, member: Membership, number: int) -> HttpResponse:
    versions.delete(member.project.datasets.filter(number=number))
    return redirect("export", member.project_id)


def votes(request: HttpRequest, member: Membership) -> StreamingHttpResponse:
    project = member.project
    if project.is_treebank:
        return download_of(project, "votes.conllu", "text/plain", exporting.votes_conllu(project))
    rows = Rows(Dataset(project=project, content=Content.VOTES, is_for_publishing=False))
    return download_of(project, "votes.csv", "text/csv", TEXT_WRITERS[".csv"](rows, rows.columns))


def credits(request: HttpRequest, member: Membership) -> StreamingHttpResponse:
    names = exporting.credits(member.project)
    return download_of(member.project, "credits.txt", "text/plain", names)
