from collections.abc import Callable
from typing import Any

from django import forms

from ml_core.catalog.strategies import TREE_STRATEGIES
from webapp.projects.forms import PrivacyFields, encoder_field, strategy_field
from webapp.projects.models import Project
from webapp.treebank.scheme import MAX_OWN_LABELS, is_feature, is_relation


class OwnLabelsField(forms.CharField):
    """One label a line, and after a space what it means."""

    widget = forms.Textarea(attrs={"rows": 5, "dir": "auto"})

    def __init__(self, is_sound: Callable[[str], bool], example: str, **options: Any) -> None:
        help_text = f"One on each line, with its meaning: “{example}”. Imports add theirs."
        super().__init__(required=False, max_length=200_000, help_text=help_text, **options)
        self._is_sound, self._example = is_sound, example.split()[0]

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return "\n".join(f"{name} {meaning}".strip() for name, meaning in sorted(value.items()))

    def clean(self, value: Any) -> dict[str, str]:
        lines = (line.split() for line in super().clean(value).splitlines() if line.strip())
        labels = {name.rstrip(":"): " ".join(words).lstrip(":-–— ") for name, *words in lines}
        if unsound := [name for name in labels if not self._is_sound(name)]:
            raise forms.ValidationError(
                f"“{unsound[0]}” is not allowed here. Write it like “{self._example}”."
            )
        if len(labels) > MAX_OWN_LABELS:
            raise forms.ValidationError(f"Give at most {MAX_OWN_LABELS:,}.")
        return labels


class NewTreebankForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name"]
        widgets: dict[str, forms.Widget] = {
            "name": forms.TextInput({"autofocus": True, "dir": "auto"})
        }


class TreebankSettingsForm(PrivacyFields, NewTreebankForm):
    own_relations = OwnLabelsField(is_relation, "nmod:poss The owner", label="Relation subtypes")
    own_features = OwnLabelsField(is_feature, "NounClass=Wol1 The k class", label="Own features")
    strategy = strategy_field(TREE_STRATEGIES)

    class Meta(NewTreebankForm.Meta):
        fields = [
            "name",
            "own_relations",
            "own_features",
            *PrivacyFields.NAMES,
            "strategy",
            "encoder",
        ]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["encoder"] = encoder_field(self.instance)
