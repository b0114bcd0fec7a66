from typing import cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from webapp.accounts.models import User
from webapp.api import tokens
from webapp.api.models import Token
from webapp.config.middleware import POLICY
from webapp.projects.models import Project


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name", "project"]
        labels = {"name": "What it is for"}

    def __init__(self, user: User, data: object) -> None:
        super().__init__(data, instance=Token(user=user))  # type: ignore[arg-type]
        self.fields["project"] = _ProjectField(
            Project.objects.filter(pk__in=user.project_ids).order_by("name"),
            label="It opens",
            empty_label="All my projects",
            required=False,
        )


class _ProjectField(forms.ModelChoiceField):
    def label_from_instance(self, project: Project) -> str:
        return f"{project.name} (project {project.pk})"


def reference(request: HttpRequest) -> HttpResponse:
    """Swagger UI, from this site's own files. With no validator, it calls no other site."""
    options = {"url": reverse("api:openapi-json"), "validatorUrl": None, "deepLinking": True}
    response = render(request, "api/reference.html", {"options": options})
    response.headers["Content-Security-Policy"] = f"{POLICY}; img-src 'self' data:"  # its icons
    return response


def manage(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), ""
    if (revoked := request.POST.get("revoke", "")[:18]).isdecimal():
        user.tokens.filter(pk=revoked).delete()
        return redirect("tokens")
    form = TokenForm(user, request.POST or None)
    if form.is_valid() and len(tokens.of(user)) >= tokens.MAX_TOKENS:
        form.add_error(None, f"You may have {tokens.MAX_TOKENS} tokens. Revoke one.")
    if form.is_valid():
        secret, form = tokens.issue(form.instance), TokenForm(user, None)
    context = {"form": form, "secret": secret, "tokens": tokens.of(user)}
    return render(request, "api/tokens.html", context)
