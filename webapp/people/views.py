from typing import Any, cast

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from webapp.accounts import invitations, resets
from webapp.accounts.models import User
from webapp.config.addresses import is_local, link_for_phones
from webapp.learning.views import panel_of
from webapp.people import members
from webapp.people.forms import InvitationForm, MemberForm
from webapp.projects.models import Admission, Membership

_NO_LEAD = "A project needs a lead. Make someone else one first."


def people(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        needs_admission = not form.cleaned_data["admits_at_once"]
        invitations.invite(project, form.cleaned_data["role"], form.lifetime, needs_admission)
        return redirect(f"{request.path}#links")
    team = project.memberships.exclude(admission=Admission.WAITING).select_related("user")
    links = [
        (found, link_for_phones(request, reverse("join", args=[invitations.token_of(found)])))
        for found in invitations.current().filter(project=project).order_by("-pk")
    ]
    context = {
        "member": member,
        "form": form,
        "links": links,
        "records": members.records(list(team.order_by("admission", "pk"))),
        "is_local": is_local(link_for_phones(request, "/")),
        "panel": panel_of(member, "joiners"),
    }
    return render(request, "people/people.html", context)


def person(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    other = _member(member, member_id)
    form = MemberForm(request.POST or None, initial=vars(other))
    if form.is_valid():
        return _change(request, member, other, **form.cleaned_data)
    context = {
        "member": member,
        "form": form,
        "record": members.records([other])[0],
        "may_reset": resets.may_reset(cast(User, request.user), other.user),
    }
    return render(request, "people/person.html", context)


@require_POST
def admit(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    other = _member(member, member_id)
    return _change(request, member, other, admission=Admission.ADMITTED, removed_at=None)


@require_POST
def remove(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    other = _member(member, member_id)
    when = other.removed_at or timezone.now()
    return _change(request, member, other, admission=Admission.REMOVED, removed_at=when)


@require_POST
def reset_link(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    user = _member(member, member_id).user
    if not resets.may_reset(cast(User, request.user), user):
        raise PermissionDenied
    link = link_for_phones(request, reverse("reset", args=[resets.token_for(member, user)]))
    context = {"member": member, "name": user.username, "link": link}
    return render(request, "people/reset_link.html", context)


@require_POST
def revoke(request: HttpRequest, member: Membership, invitation_id: int) -> HttpResponse:
    member.project.invitations.filter(pk=invitation_id).delete()
    messages.success(request, "That link no longer works. Those who joined by it are still here.")
    return redirect("people", member.project_id)


def _member(lead: Membership, member_id: int) -> Membership:
    return get_object_or_404(lead.project.memberships, pk=member_id)


def _change(
    request: HttpRequest, lead: Membership, other: Membership, **fields: Any
) -> HttpResponse:
    if not members.change(other, **fields):
        messages.error(request, _NO_LEAD)
    if "HX-Request" in request.headers:  # the live list redraws itself
        return HttpResponse(status=204, headers={"HX-Trigger": "admitted"})
    return redirect("home") if other == lead else redirect("people", lead.project_id)
