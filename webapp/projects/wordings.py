"""A lead's own words for the labels. What is stored and exported stays the same."""

from typing import Any

from django import forms

from ml_core.data.trees.inventory import RELATIONS, UPOS
from webapp.projects.models import Project

_PARTS = {
    "title": ("Name on the button", 60, 1),
    "guideline": ("When to choose it", 300, 1),
    "examples": ("Examples, one on each line", 2000, 2),
}


class WordingForm(forms.ModelForm):
    """An empty field keeps our wording, which follows each informant's language."""

    class Meta:
        model = Project
        fields = ["guidelines"]
        help_texts = {"guidelines": "Informants see this below their work."}
        widgets = {"guidelines": forms.Textarea({"rows": 5, "dir": "auto"})}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._usual = _usual_wordings(self.instance)
        for number, (name, parts) in enumerate(self._usual.items()):
            for part, usual in parts.items():
                label, length, rows = _PARTS[part]
                attributes = {"dir": "auto", "placeholder": usual}
                self.fields[f"{part}-{number}"] = forms.CharField(
                    label=name if self.instance.is_treebank else label,
                    required=False,
                    max_length=length,
                    initial=self.instance.wordings.get(name, {}).get(part),
                    widget=forms.Textarea({"rows": rows, **attributes})
                    if rows > 1
                    else forms.TextInput(attributes),
                )

    def groups(self) -> dict[str, list[forms.BoundField]]:
        found: dict[str, list[forms.BoundField]] = {}
        for number, (name, parts) in enumerate(self._usual.items()):
            title = parts.get("title") or ("Tags" if name in UPOS else "Relations")
            found.setdefault(title, []).extend(self[f"{part}-{number}"] for part in parts)
        return found

    def wordings(self) -> dict[str, dict[str, str]]:
        given = {
            name: {part: text for part in parts if (text := self.cleaned_data[f"{part}-{number}"])}
            for number, (name, parts) in enumerate(self._usual.items())
        }
        return {name: parts for name, parts in given.items() if parts}


def _usual_wordings(project: Project) -> dict[str, dict[str, str]]:
    if project.is_treebank:
        return {name: {"guideline": meaning} for name, meaning in (UPOS | RELATIONS).items()}
    return {
        choice.name: {"title": choice.title, "guideline": choice.guideline, "examples": ""}
        for choice in Project(own_labels=project.own_labels).choices
    }
