from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from webapp.jobs import requests
from webapp.projects.models import Membership


@require_POST
def retry(request: HttpRequest, member: Membership, job_id: int) -> HttpResponse:
    requests.retry(member.project.jobs.filter(pk=job_id))
    return redirect("overview", member.project_id)
