"""Who may open a project's pages. Views get the caller's membership in place of the id."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db.models import BigIntegerField
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseGone
from django.shortcuts import redirect
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt

from webapp.annotation.delivery_keys import member_with
from webapp.config import sql
from webapp.projects.models import Admission, Membership, Project

View = Callable[..., HttpResponseBase]


def in_english(view: View) -> View:
    """For the leads' pages, which have no translations."""

    def shown(request: HttpRequest, *arguments: Any, **route: Any) -> HttpResponseBase:
        with translation.override(settings.LANGUAGE_CODE):
            request.META["IS_IN_ENGLISH"] = True  # so that the page offers no switch
            return view(request, *arguments, **route)

    return shown


def membership_of(user_id: int | None, project_id: int) -> Membership:
    """It may still wait to be admitted."""
    if project_id > BigIntegerField.MAX_BIGINT:  # SQLite would raise on such a number
        raise Http404
    member = sql.first(Membership, project_id=project_id, user_id=user_id)
    project = member and sql.first(Project, id=project_id)
    if not (member and project) or member.admission == Admission.REMOVED:
        raise Http404  # not 403: outsiders are not told which projects exist
    member.project = project
    return member


def for_joiners(view: View) -> View:
    """Members, and those who wait to be admitted."""

    def guarded(request: HttpRequest, project_id: int, **route: Any) -> HttpResponseBase:
        return view(request, membership_of(request.user.pk, project_id), **route)

    return guarded


def for_members(view: View, may: Callable[[Membership], bool] = bool) -> View:
    @for_joiners
    def guarded(request: HttpRequest, member: Membership, **route: Any) -> HttpResponseBase:
        if member.admission == Admission.WAITING:
            return redirect("waiting", member.project_id)
        if not may(member):
            raise PermissionDenied
        return view(request, member, **route)

    return guarded


def for_reviewers(view: View) -> View:
    return for_members(view, lambda member: member.may_review)


def for_leads(view: View) -> View:
    return for_members(in_english(view), lambda member: member.is_lead)


def for_key_holders(view: View) -> View:
    """The key stands in for the session's cookie, so no other site could forge the request."""

    @login_not_required
    @csrf_exempt
    def guarded(request: HttpRequest, project_id: int) -> HttpResponseBase:
        member = member_with(request.headers.get("Delivery-Key", ""), project_id)
        return view(request, member, is_late=True) if member else HttpResponseGone()

    return guarded


def by_kind(**views: View) -> View:
    """Serve each kind of project with its own view. For a kind with none, there is no such page."""

    def chosen(request: HttpRequest, member: Membership, **route: Any) -> HttpResponseBase:
        if member.project.kind not in views:
            raise Http404
        return views[member.project.kind](request, member, **route)

    return chosen
