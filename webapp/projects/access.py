"""Who may open a project's pages. Views get the caller's membership in place of the id."""

import functools
from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from webapp.projects.models import Membership

View = Callable[..., HttpResponseBase]


def for_members(view: View) -> View:
    @functools.wraps(view)
    def guarded(request: HttpRequest, project_id: int, **route: Any) -> HttpResponseBase:
        # Not 403: outsiders are not told which projects exist.
        members = Membership.objects.select_related("project")
        member = get_object_or_404(members, project_id=project_id, user_id=request.user.pk)
        return view(request, member, **route)

    return guarded


def for_leads(view: View) -> View:
    @for_members
    @functools.wraps(view)
    def guarded(request: HttpRequest, member: Membership, **route: Any) -> HttpResponseBase:
        if not member.is_lead:
            raise PermissionDenied
        return view(request, member, **route)

    return guarded
