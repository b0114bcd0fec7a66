from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.methods import runs
from webapp.projects import erasing
from webapp.projects.forms import ErasureForm
from webapp.projects.models import Membership


def message(request: HttpRequest, member: Membership, item_id: int) -> HttpResponse:
    project = member.project
    item = get_object_or_404(project.items, pk=item_id)
    if request.method == "POST":
        if erasing.erase_message(project, item):
            messages.success(request, "The message is erased.")
            return redirect("overview", project.pk)
        messages.error(
            request,
            "A file that may hold it is still on the Import page. Import or discard that first.",
        )
    datasets = erasing.datasets_with(item).order_by("number").values_list("number", flat=True)
    context = {"member": member, "item": item, "datasets": list(datasets)}
    context["runs"] = [run.title for run in runs.with_texts(project)]
    return render(request, "projects/erase.html", context)


def project(request: HttpRequest, member: Membership) -> HttpResponse:
    form = ErasureForm(request.POST or None, name=member.project.name)
    if form.is_valid():
        erasing.erase_project(member.project)
        messages.success(request, "The project is closed to everyone, and is being erased.")
        return redirect("home")
    return render(request, "projects/erase.html", {"member": member, "form": form})
