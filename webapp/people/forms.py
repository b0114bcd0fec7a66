from datetime import timedelta

from django import forms

from webapp.projects.models import Role

_LIFETIMES = {1: "An hour", 24: "A day", 7 * 24: "A week", 30 * 24: "30 days"}


class InvitationForm(forms.Form):
    role = forms.ChoiceField(
        choices=Role,
        initial=Role.INFORMANT,
        label="Invite them as",
        help_text="A link for informants serves any number of people. Any other serves one.",
    )
    hours = forms.TypedChoiceField(
        choices=list(_LIFETIMES.items()), coerce=int, initial=7 * 24, label="It works for"
    )
    admits_at_once = forms.BooleanField(
        required=False,
        label="Let people in without asking me",
        help_text="Links get forwarded. Anyone who has this one could then read the texts.",
    )

    @property
    def lifetime(self) -> timedelta:
        return timedelta(hours=self.cleaned_data["hours"])


class MemberForm(forms.Form):
    role = forms.ChoiceField(choices=Role)
    is_left_out = forms.BooleanField(
        required=False,
        label="Leave their labels out of training and exports",
        help_text="The labels stay in each item’s history, and other people are asked in their "
        "place. You can undo this.",
    )
