from itertools import islice

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ml_core.data.preview import preview as preview_file
from ml_core.data.tables import ReadOptions
from ml_core.data.trees.splitting import split_records
from webapp.projects import lifecycle
from webapp.projects.models import Membership
from webapp.projects.upload_forms import PreviewForm, TreeUploadForm, UploadForm, options_from


def choose(request: HttpRequest, member: Membership) -> HttpResponse:
    form_class = TreeUploadForm if member.project.is_treebank else UploadForm
    form = form_class(request.POST, request.FILES) if request.method == "POST" else form_class()
    if form.is_valid():
        chosen = form.cleaned_data
        upload = lifecycle.receive(member.project, chosen["file"], chosen["is_source"])
        return redirect("preview", member.project_id, upload.pk)
    uploads = member.project.uploads.exclude(is_posted=True, file="").order_by("-pk")[:50]
    return render(
        request, "projects/import.html", {"member": member, "form": form, "uploads": uploads}
    )


def preview(request: HttpRequest, member: Membership, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(member.project.uploads, pk=upload_id)
    if upload.imported_at:
        return redirect("overview", member.project_id)
    options = ReadOptions(**upload.options)
    if request.method == "POST":
        options = options_from(request.POST)
    with lifecycle.reading(upload, options) as reader:
        seen = preview_file(reader)
        form = PreviewForm(upload, seen, request.POST)
        has_labels = seen.reader.roles and (
            seen.reader.holds_trees if member.project.is_treebank else seen.reader.roles.label
        )
    lacks_labels = upload.is_source and not has_labels
    is_ready = not (seen.error or form.unmapped_labels or lacks_labels)
    if is_ready and "confirm" in request.POST:
        lifecycle.start_import(upload, options, form.label_map, form.split)
        return redirect("overview", member.project_id)
    context = {
        "member": member,
        "upload": upload,
        "form": form,
        "preview": seen,
        "records": seen.records,
        "has_other_columns": any(record.meta for record in seen.records),
        "lacks_labels": lacks_labels,
        "is_ready": is_ready,
    }
    if member.project.is_treebank and seen.records and not seen.reader.holds_trees:
        context["sentences"] = list(islice(split_records(seen.records), len(seen.records) + 4))
    return render(request, "projects/preview.html", context)


@require_POST
def discard(request: HttpRequest, member: Membership, upload_id: int) -> HttpResponse:
    for upload in member.project.uploads.filter(pk=upload_id, imported_at=None):
        if not lifecycle.discard(upload):
            messages.info(request, f"{upload.name} is already being imported.")
    return redirect("import", member.project_id)
