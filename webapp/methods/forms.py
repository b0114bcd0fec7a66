"""A method's form, derived from its declaration.

Nothing typed here names a file or a model. An input is a choice or an upload, a base model is a
choice, and a setting that might be a path or a URL is left out, and keeps its default.
"""

from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from pydantic import ValidationError

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.catalog.method import PRETRAINED, WORDS, Input, Method
from ml_core.data.readers import check_format
from ml_core.data.tables import ReadOptions
from ml_core.errors import InputError
from webapp.methods import parts
from webapp.methods.models import Ending, Given
from webapp.projects.models import Project

_MAX_CHARACTERS = 10_000
_MAX_FILES = 20


class _Lines(forms.CharField):
    widget = forms.Textarea({"rows": 2, "dir": "auto"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _Files(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        files = [forms.FileField.clean(self, file) for file in data or []]
        if len(files) > (_MAX_FILES if self.widget.attrs["multiple"] else 1):
            raise forms.ValidationError("That is too many files.")
        for file in files:
            try:
                check_format(file.name)
            except InputError as error:
                raise forms.ValidationError(f"{file.name}: {error}") from error
        return files


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:]}." if phrase else ""


def setting_field(name: str, schema: dict[str, Any]) -> forms.Field | None:
    """Return the field for one property of a settings model's JSON schema, if it is safe."""
    is_needed = "default" not in schema
    shared: dict[str, Any] = {
        "label": _title(name),
        "help_text": _sentence(schema.get("description", "")),
        "initial": schema.get("default"),
        "required": is_needed,
    }
    kinds = [kind for kind in schema.get("anyOf", []) if kind.get("type") != "null"]
    schema = {**schema, **kinds[0]} if len(kinds) == 1 else schema
    match schema:
        case {"enum": values}:
            return forms.TypedChoiceField(
                choices=[(value, value) for value in values],
                coerce={str(value): value for value in values}.get,
                **shared,
            )
        case {"format": format} if format == PRETRAINED:
            names = dict.fromkeys([*settings.ENCODERS, NO_ENCODER])
            shared |= {"required": True, "help_text": "One of those that the administrator offers."}
            return forms.ChoiceField(choices=[(name, name) for name in names], **shared)
        case {"format": format} if format == WORDS:
            return forms.CharField(max_length=_MAX_CHARACTERS, **shared)
        case {"type": "boolean"}:
            shared["required"] = False
            return forms.BooleanField(**shared)
        case {"type": "integer"}:
            return forms.IntegerField(**shared)
        case {"type": "number"}:
            return forms.FloatField(**shared)
        case {"type": "array", "items": items} if (
            items.get("type") != "string" or items.get("format") == WORDS or "enum" in items
        ) and items.get("type") in ("string", "integer", "number"):
            shared["help_text"] += " One on each line."
            return _Lines(max_length=_MAX_CHARACTERS, **shared)
    return None


def settings_of(method: Method) -> dict[str, dict[str, Any]]:
    """Return each setting's schema, with the seed last."""
    whole = method.settings.model_json_schema()
    found = {
        name: whole.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], {}) | schema
        for name, schema in whole["properties"].items()
    }
    return dict(sorted(found.items(), key=lambda pair: pair[0] == "seed"))


class MethodForm(forms.Form):
    """Once valid, it has `given`, `uploads`, `chosen` and `options`."""

    text_column = forms.CharField(required=False, max_length=200)
    label_column = forms.CharField(required=False, max_length=200)

    def __init__(self, project: Project, method: Method, *data: Any, earlier: str = "") -> None:
        """`earlier` is the id of a run to choose wherever its result fits."""
        super().__init__(*data)
        self.method, self._sources = method, {}
        for entry in method.inputs:
            sources = self._sources[entry.name] = _sources_for(project, method, entry)
            choices = [("", "Nothing"), *((key, given["title"]) for key, given in sources.items())]
            wanted = (f"run-{earlier}", entry.name, parts.VOTES)
            initial = next((key for key in wanted if key in sources), "")
            earlier = "" if initial.startswith("run-") else earlier
            if sources or entry.artifact:
                self.fields[f"from-{entry.name}"] = forms.ChoiceField(
                    label="Take it from", choices=choices, initial=initial, required=False
                )
            if not entry.artifact:
                also = "Add files" if entry.many else "Or upload a file in its place"
                widget = _FilesInput({"multiple": entry.many})
                self.fields[f"file-{entry.name}"] = _Files(
                    label=also if sources else "Upload", required=False, widget=widget
                )
        for name, schema in settings_of(method).items():
            if field := setting_field(name, schema):
                self.fields[f"set-{name}"] = field
                if schema.get("format") == PRETRAINED:
                    field.initial = project.encoder

    def input_groups(self) -> list[tuple[str, str, list[forms.BoundField]]]:
        return [
            (
                _title(entry.name),
                _sentence(entry.purpose),
                [
                    field
                    for field in self
                    if field.name in (f"from-{entry.name}", f"file-{entry.name}")
                ],
            )
            for entry in self.method.inputs
        ]

    def setting_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("set-")]

    def clean(self) -> None:
        data = self.cleaned_data
        self.given: dict[str, list[Given]] = {}
        self.uploads: dict[str, list[UploadedFile]] = {}
        for entry in self.method.inputs:
            source, files = data.get(f"from-{entry.name}", ""), data.get(f"file-{entry.name}", [])
            is_taken = source and (entry.many or not files)
            self.given[entry.name] = [self._sources[entry.name][source]] if is_taken else []
            self.uploads[entry.name] = files
            if entry.required and not (source or files or self.errors):
                self.add_error(None, f"{_title(entry.name)} is needed: {entry.purpose}.")
        if not (self.errors or any([*self.given.values(), *self.uploads.values()])):
            self.add_error(None, "Choose or upload something for it to work on.")
        self.options = ReadOptions(
            text_column=data.get("text_column") or None,
            label_column=data.get("label_column") or None,
        )
        typed = {key[4:]: value for key, value in data.items() if key.startswith("set-")}
        try:
            values = {name: value for name, value in typed.items() if value not in (None, "")}
            self.chosen = self.method.settings(**values).model_dump(mode="json")
        except ValidationError as error:
            for problem in error.errors():
                name = f"set-{problem['loc'][0]}" if problem["loc"] else None
                self.add_error(name if name in self.fields else None, f"{problem['msg']}.")


def _sources_for(project: Project, method: Method, entry: Input) -> dict[str, Given]:
    sources = {
        part: Given(title=title, part=part)
        for part, title in parts.offered(project, method, entry).items()
    }
    for run in project.runs.filter(ending=Ending.DONE).defer("log").order_by("-pk"):
        if method.takes(entry, run.declared):
            sources[f"run-{run.pk}"] = Given(title=run.title, run=run.pk)
    return sources
