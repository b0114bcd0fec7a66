from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from webapp.jobs.models import Kind, State
from webapp.jobs.requests import request_job
from webapp.projects.models import Membership


@require_POST
def retry(request: HttpRequest, member: Membership, job_id: int) -> HttpResponse:
    # A second click finds nothing, because the first has replaced the failure.
    for job in member.project.jobs.filter(pk=job_id, state=State.FAILED):
        request_job(job.project_id, Kind(job.kind), job.subject)
    return redirect("overview", member.project_id)
