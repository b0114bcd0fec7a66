from typing import Any

from django import forms
from django.conf import settings

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.catalog.strategies import STRATEGIES
from ml_core.data.labels import spelling_key
from webapp.annotation.labels import labels_in_use
from webapp.projects.choices import KEYS
from webapp.projects.models import Project


class LabelsField(forms.CharField):
    """One label a line, with an optional guideline after a colon."""

    widget = forms.Textarea(attrs={"rows": 4, "dir": "auto"})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join(f"{name}: {guideline}" if guideline else name for name, guideline in value)

    def clean(self, value: Any) -> list[list[str]]:
        lines = [line.partition(":") for line in super().clean(value).splitlines() if line.strip()]
        labels = [[name.strip(), guideline.strip()] for name, _, guideline in lines]
        if labels and not 2 <= len(labels) <= len(KEYS):
            raise forms.ValidationError(f"Give from 2 to {len(KEYS)} labels, one on each line.")
        if len({spelling_key(name) for name, _ in labels} - {""}) < len(labels):
            raise forms.ValidationError("Give each label a different name.")
        if any(len(name) > 100 for name, _ in labels):
            raise forms.ValidationError("Keep each label's name to 100 characters.")
        return labels


class NewProjectForm(forms.ModelForm):
    own_labels = LabelsField(
        label="Your own labels",
        required=False,
        max_length=10_000,
        help_text="One on each line, the most important first, such as “Water: asks for drinking "
        "water”. Leave this empty for the four urgency levels.",
    )

    class Meta:
        model = Project
        fields = ["name", "own_labels", "labels_are_ordered"]
        labels = {"labels_are_ordered": "My labels form a scale, from highest to lowest"}
        widgets: dict[str, forms.Widget] = {
            "name": forms.TextInput({"autofocus": True, "dir": "auto"})
        }


def strategy_field(strategies: dict[str, str]) -> forms.ChoiceField:
    choices = [(name, f"{name}: {purpose.lower()}") for name, purpose in strategies.items()]
    return forms.ChoiceField(label="What to ask next", choices=choices)


def encoder_field(project: Project) -> forms.ChoiceField:
    offered = {name: name for name in (*settings.ENCODERS, project.encoder)}
    offered[NO_ENCODER] = "None: spelling alone"
    return forms.ChoiceField(
        choices=list(offered.items()),
        help_text="It lets what was learned in one language serve another.",
    )


class PrivacyFields(forms.Form):
    NAMES = ("consent", "shows_numbers")

    consent = forms.CharField(
        label="Consent text",
        required=False,
        max_length=5000,
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
        help_text="People agree to this when they join. Leave it empty for ours, which comes in "
        "their language.",
    )
    shows_numbers = forms.BooleanField(
        label="Show phone numbers to informants and reviewers", required=False
    )


class SettingsForm(PrivacyFields, NewProjectForm):
    strategy = strategy_field(STRATEGIES)

    class Meta(NewProjectForm.Meta):
        fields = [*NewProjectForm.Meta.fields, *PrivacyFields.NAMES, "strategy", "encoder"]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["encoder"] = encoder_field(self.instance)

    def clean_own_labels(self) -> list[list[str]]:
        labels = self.cleaned_data["own_labels"]
        lost = labels_in_use(self.instance) - set(Project(own_labels=labels).choices_by_name)
        if lost:
            raise forms.ValidationError(f"Keep {', '.join(sorted(lost))}: messages carry them.")
        return labels


class ErasureForm(forms.Form):
    name = forms.CharField(label="Type the project’s name", widget=forms.TextInput({"dir": "auto"}))

    def __init__(self, data: Any, name: str) -> None:
        super().__init__(data)
        self._name = name

    def clean_name(self) -> str:
        if spelling_key(self.cleaned_data["name"]) != spelling_key(self._name):
            raise forms.ValidationError("That is not this project’s name.")
        return self._name
