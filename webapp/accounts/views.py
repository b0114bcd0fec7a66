from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from webapp.accounts import invitations
from webapp.accounts.forms import AccountForm, InvitationForm, SignInForm
from webapp.accounts.models import User
from webapp.annotation.labels import label_counts
from webapp.projects.models import Membership


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_accounts=User.objects.exists(), **context)


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find(token)
    form = AccountForm(request.POST or None)
    user = request.user if isinstance(request.user, User) else None
    if invitation and request.method == "POST" and (user or form.is_valid()):
        user = user or form.save(commit=False)
        if invitations.redeem(invitation, user):
            login(request, user)
            project = invitation.project
            return redirect("overview", project.pk) if project else redirect("home")
        invitation = None
    if not invitation:
        return render(request, "accounts/link_used.html", status=410)
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation})


def people(request: HttpRequest, member: Membership) -> HttpResponse:
    project, link = member.project, None
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        token = invitations.invite(project, form.cleaned_data["role"])
        link = request.build_absolute_uri(reverse("join", args=[token]))
    counts = label_counts(project)
    members = project.memberships.select_related("user").order_by("pk")
    context = {
        "member": member,
        "form": form,
        "link": link,
        "days": invitations.LIFETIME.days,
        "people": [(other, counts.get(other.user_id, 0)) for other in members],
        "is_local": request.get_host().startswith(("127.", "localhost", "[::1]")),
    }
    return render(request, "accounts/people.html", context)
