from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts import invitations, resets, throttle
from webapp.accounts.forms import AccountForm, CreditForm, NewPasswordForm, SignInForm
from webapp.accounts.middleware import end_session
from webapp.accounts.models import User
from webapp.projects.models import Admission, Membership


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_accounts=User.objects.exists(), **context)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        response.status_code = 429 if form.has_error(NON_FIELD_ERRORS, "throttled") else 200
        return response


@login_not_required
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    end_session(request)
    return redirect("sign-in")


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find(token)
    if not invitation:
        return _dead_link(request)
    project, is_sent = invitation.project, request.method == "POST"
    user = request.user if isinstance(request.user, User) else None
    onward = redirect("overview", project.pk) if project else redirect("home")
    if user and user.memberships.filter(project=project).exclude(admission=Admission.REMOVED):
        return onward
    limits = throttle.for_joining(request)
    form = AccountForm(request.POST if is_sent and not user else None, limits=limits)
    credit = CreditForm(request.POST or None)
    if is_sent and (user or form.is_valid()):
        user = user or form.save(commit=False)
        try:
            if not invitations.redeem(invitation, user, bool(credit["is_credited"].data)):
                return _dead_link(request)
        except IntegrityError:  # two phones chose one name at the same moment
            form = AccountForm(request.POST, limits=limits)
        else:
            login(request, user)
            return onward
    consent = project and invitations.consent_of(project)
    context = {"form": form, "credit": credit, "project": project, "consent": consent}
    return render(request, "accounts/join.html", context)


@login_not_required
def reset(request: HttpRequest, token: str) -> HttpResponse:
    user = resets.user_with(token)
    if not user:
        return _dead_link(request)
    form = NewPasswordForm(user, request.POST or None)
    if form.is_valid():
        login(request, form.save())
        return redirect("home")
    return render(request, "accounts/reset.html", {"form": form, "name": user.username})


def waiting(request: HttpRequest, member: Membership) -> HttpResponse:
    if member.admission == Admission.ADMITTED:
        return redirect("overview", member.project_id)
    return render(request, "accounts/waiting.html", {"project": member.project})


def _dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_used.html", status=410)
