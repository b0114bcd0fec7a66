import secrets

from django import forms
from django.utils.translation import gettext_lazy as _

from webapp.annotation.remarks import MAX_NOTE


class ActForm(forms.Form):
    """An answer given by a plain form. The token makes one that is sent twice count once."""

    token = forms.RegexField(
        r"^[0-9a-f]{32}$", initial=lambda: secrets.token_hex(16), widget=forms.HiddenInput
    )
    note = forms.CharField(
        label=_("Note"),
        required=False,
        max_length=MAX_NOTE,
        widget=forms.TextInput({"dir": "auto"}),
    )
