"""The lead's page on how far to trust the labels."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.annotation.models import Purpose, SecondOpinion
from webapp.jobs.models import Kind
from webapp.jobs.requests import request_job
from webapp.people.members import records
from webapp.projects.models import Admission, Membership
from webapp.review import agreement
from webapp.review.forms import TrustForm
from webapp.review.questions import add_questions

_ADDED_AT_A_TIME = {Purpose.PRACTICE.value: 4, Purpose.CHECK.value: 10}
_PAIRS_SHOWN = 50


def trust(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = TrustForm(request.POST or None, instance=project)
    if form.is_valid():
        with transaction.atomic():
            project.save(update_fields=list(form.fields))
            request_job(project.pk, Kind.RECOUNT)
        messages.success(request, "Saved. It applies to the labels given so far too.")
        return redirect("trust", project.pk)
    overall, pairs = agreement.of(project)
    team = project.memberships.exclude(admission=Admission.WAITING).select_related("user")
    questions = project.questions.select_related("item").order_by("pk")
    answers = Count("item__votes", filter=~Q(item__votes__purpose=Purpose.LABEL))
    context = {
        "member": member,
        "project": project,
        "form": form,
        "overall": overall,
        "pairs": pairs[:_PAIRS_SHOWN],
        "least": agreement.MIN_TREES if project.is_treebank else agreement.MIN_MESSAGES,
        "owed": SecondOpinion.objects.filter(project=project).count(),
        "records": [
            record for record in records(list(team.order_by("pk"))) if record.labels or record.parts
        ],
        "questions": [
            (purpose, count, questions.filter(purpose=purpose).annotate(answers=answers))
            for purpose, count in _ADDED_AT_A_TIME.items()
        ],
    }
    return render(request, "review/trust.html", context)


@require_POST
def draw_questions(request: HttpRequest, member: Membership) -> HttpResponse:
    purpose = request.POST.get("purpose", "")
    if added := add_questions(member.project, purpose, _ADDED_AT_A_TIME.get(purpose, 0)):
        messages.success(request, f"Added {added}. Open one to check its answer, or to explain it.")
    else:
        messages.info(
            request,
            "There is nothing to choose from. A question needs an answer that a reviewer decided, "
            "that came in a file, or that two people gave.",
        )
    return redirect("trust", member.project_id)
