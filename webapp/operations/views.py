from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.jobs import broker
from webapp.operations import queues


def workers(request: HttpRequest) -> HttpResponse:
    """It shows no job's cause, which may quote a project that the administrator is not in."""
    if not request.user.is_superuser:
        raise PermissionDenied
    context = {"queues": queues.standing(), "has_broker": broker.is_reachable()}
    return render(request, "operations/workers.html", context)
