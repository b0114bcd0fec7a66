from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UserCreationForm
from django.utils.translation import gettext_lazy as _

from webapp.accounts import throttle
from webapp.accounts.models import User

_TOO_MANY = _("There have been too many tries. Wait 15 minutes.")
# Django has these in its own words, but not in all of our languages.
_FAULTS = {
    "required": _("Fill this in."),
    "unique": _("Someone has that name already. Choose another."),
    "password_mismatch": _("The two passwords differ."),
    "password_too_short": _("That password is too short."),
    "password_too_common": _("That password is too common."),
    "invalid_login": _("That name and password do not match an account."),
}


class _PlainlyWorded(forms.BaseForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, field in self.fields.items():
            if name == "username":
                field.label = _("Name")
                field.widget.attrs["dir"] = "auto"
            elif "password" in name:
                field.label = _("Password again") if name.endswith("2") else _("Password")
                hint = _("At least 8 characters, and not a common one.")
                field.help_text = hint if name.endswith("1") else ""

    def full_clean(self) -> None:
        super().full_clean()
        for errors in self.errors.values():
            for error in errors.as_data():
                if error.code in _FAULTS:
                    error.message, error.params = _FAULTS[error.code], None


class AccountForm(_PlainlyWorded, UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User

    def __init__(self, *arguments: Any, limits: dict[int, int], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._limits = limits
        # The keyboard would cover the consent text, and a screen reader would pass it by.
        self.fields["username"].widget.attrs["autofocus"] = False

    def clean(self) -> dict[str, Any] | None:
        if not throttle.knock(self._limits):
            raise forms.ValidationError(_TOO_MANY, "throttled")
        return super().clean()


class NewPasswordForm(_PlainlyWorded, SetPasswordForm):
    pass


class SignInForm(_PlainlyWorded, AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        name = self.cleaned_data.get("username", "")
        knocks = throttle.knock(throttle.for_signing_in(self.request, name))
        if not knocks:
            raise forms.ValidationError(_TOO_MANY, "throttled")
        cleaned = super().clean()
        if self.get_user():
            throttle.forgive(knocks)
        return cleaned


class CreditForm(forms.Form):
    is_credited = forms.BooleanField(label=_("Credit me by name for my work"), required=False)
