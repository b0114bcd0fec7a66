"""Who may open a project's pages. Views get the caller's membership in place of the id."""

import functools
from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import BigIntegerField
from django.http import Http404, HttpRequest, HttpResponseBase

from webapp.config import sql
from webapp.projects.models import Membership, Project

View = Callable[..., HttpResponseBase]


def for_members(view: View) -> View:
    @functools.wraps(view)
    def guarded(request: HttpRequest, project_id: int, **route: Any) -> HttpResponseBase:
        if project_id > BigIntegerField.MAX_BIGINT:  # SQLite would raise on such a number
            raise Http404
        member = sql.first(Membership, project_id=project_id, user_id=request.user.pk)
        project = member and sql.first(Project, id=project_id)
        if not (member and project):
            raise Http404  # not 403: outsiders are not told which projects exist
        member.project = project
        return view(request, member, **route)

    return guarded


def by_kind(**views: View) -> View:
    """Serve each kind of project with its own view. For a kind with none, there is no such page."""

    def chosen(request: HttpRequest, member: Membership, **route: Any) -> HttpResponseBase:
        if member.project.kind not in views:
            raise Http404
        return views[member.project.kind](request, member, **route)

    return chosen


def for_leads(view: View) -> View:
    @for_members
    @functools.wraps(view)
    def guarded(request: HttpRequest, member: Membership, **route: Any) -> HttpResponseBase:
        if not member.is_lead:
            raise PermissionDenied
        return view(request, member, **route)

    return guarded
