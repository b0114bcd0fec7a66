from typing import Any

from django import forms
from django.core.files.base import ContentFile
from django.http import QueryDict

from ml_core.data.files import format_of
from ml_core.data.preview import Preview
from ml_core.data.readers import check_format
from ml_core.data.tables import ReadOptions
from ml_core.errors import InputError
from webapp.projects.models import Upload

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, with no byte-order mark",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_COLUMN_FIELDS = {"text_column": "Message", "id_column": "Id", "label_column": "Label"}
_FILE_FIELDS = ("sheet", "header", "encoding")
_SPLITS = {
    "": "Training, with one in five held out",
    "train": "Training alone",
    "dev": "Dev: choosing a parser",
    "test": "Test: scoring it",
}
_MAX_MAPPED_LABELS = 30
_NO_LABEL = "-"


class UploadForm(forms.Form):
    file = forms.FileField(
        required=False,
        help_text="CSV, TSV, Excel (.xlsx), JSON, JSON Lines, Parquet or plain text, and "
        "exports from Label Studio and doccano. Labels are optional.",
    )
    pasted = forms.CharField(
        label="Or paste messages",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
        help_text="One on each line, or cells copied from a spreadsheet.",
    )
    is_source = forms.BooleanField(
        label="These are labelled examples from elsewhere",
        required=False,
        help_text="In any language. The model learns from them; nobody is asked about them.",
    )

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        try:
            check_format(file.name if file else "")
        except InputError as error:
            raise forms.ValidationError(f"{file.name}: {error}") from error
        return file

    def clean(self) -> None:
        file, pasted = self.cleaned_data.get("file"), self.cleaned_data.get("pasted", "")
        if not self.errors and bool(file) == bool(pasted.strip()):
            raise forms.ValidationError("Choose a file or paste some text: one of the two.")
        self.cleaned_data["file"] = file or ContentFile(pasted.encode(), "Pasted text")


class TreeUploadForm(UploadForm):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        file, pasted, is_source = self.fields.values()
        file.help_text = "CoNLL-U, with or without trees; or raw text, plain or in a spreadsheet."
        pasted.label = "Or paste text"
        pasted.help_text = "It is split into sentences and words. A line break always ends one."
        is_source.label = "These are trees of another language"
        is_source.help_text = "The parser starts from them; nobody is asked about them."


def options_from(data: QueryDict) -> ReadOptions:
    """Read the lead's corrections. The reader checks them against the file."""
    # Another sheet, header or encoding gives other columns, so those are guessed afresh.
    guess_columns = any(
        data.get(name, "") != data.get(f"initial-{name}", "") for name in _FILE_FIELDS
    )
    text, id_, label = (None if guess_columns else data.get(name) for name in _COLUMN_FIELDS)
    header = {"yes": True, "no": False}.get(data.get("header", ""))
    encoding = data.get("encoding") if data.get("encoding") in _ENCODINGS else None
    return ReadOptions(text, id_, label, header, encoding, data.get("sheet") or None)


class PreviewForm(forms.Form):
    """Shows how a file was read, as choices that the lead can change."""

    def __init__(self, upload: Upload, preview: Preview, data: QueryDict) -> None:
        super().__init__()
        reader, project = preview.reader, upload.project
        is_parquet = format_of(reader.path.name) == ".parquet"
        if len(reader.sheets) > 1:
            self._offer("sheet", "Sheet", {name: name for name in reader.sheets}, reader.sheet)
        if reader.columns and not reader.holds_trees:
            roles = reader.roles
            guesses = (roles.text, roles.id or "", roles.label or "") if roles else (None, "", "")
            for (name, title), guess in zip(_COLUMN_FIELDS.items(), guesses, strict=True):
                none = {} if name == "text_column" and guess != "" else {"": "None"}
                columns = {**none, **{column: column for column in reader.columns}}
                self._offer(name, f"{title} column", columns, guess)
            rows = {"yes": "Column names", "no": "Text" if project.is_treebank else "A message"}
            if not is_parquet:
                self._offer(
                    "header", "The first row holds", rows, "yes" if reader.has_header else "no"
                )
        if not (reader.sheets or is_parquet):
            self._offer("encoding", "Encoding", _ENCODINGS, reader.encoding)
        self.strange_labels: list[str] = []
        self.label_map: dict[str, str] = {}
        self.split = ""
        if project.is_treebank:
            self._offer_splits(upload, data)
        else:
            self._offer_meanings(upload, preview, data)

    def _offer_splits(self, upload: Upload, data: QueryDict) -> None:
        self.fields.pop("label_column", None)
        if "text_column" in self.fields:
            self.fields["text_column"].label = "Text column"
        if not upload.is_source:
            self.split = data.get("split", "") if data.get("split") in _SPLITS else upload.split
            self._offer("split", "Use them for", _SPLITS, self.split)

    def _offer_meanings(self, upload: Upload, preview: Preview, data: QueryDict) -> None:
        roles, project = preview.reader.roles, upload.project
        labels = sorted({*preview.labels, *(upload.label_map if roles and roles.label else [])})
        self.strange_labels = [label for label in labels if not project.label_spelled(label)]
        meanings = {name: choice.title for name, choice in project.choices_by_name.items()}
        meanings[_NO_LABEL] = "No label"
        for label in [] if self.has_too_many_labels else self.strange_labels:
            earlier = upload.label_map.get(label)
            meant = data.get(f"means-{label}", _NO_LABEL if earlier == "" else earlier)
            if meant in meanings:
                self.label_map[label] = "" if meant == _NO_LABEL else meant
            self._offer(f"means-{label}", f"“{label}” means", meanings, meant)

    @property
    def has_too_many_labels(self) -> bool:
        return len(self.strange_labels) > _MAX_MAPPED_LABELS

    @property
    def unmapped_labels(self) -> list[str]:
        return [label for label in self.strange_labels if label not in self.label_map]

    def _offer(self, name: str, title: str, choices: dict[str, str], chosen: str | None) -> None:
        prompt = {} if chosen in choices else {"": "Choose…"}
        self.fields[name] = forms.ChoiceField(
            label=title,
            choices=list({**prompt, **choices}.items()),
            initial=chosen,
            required=False,
            show_hidden_initial=name in _FILE_FIELDS,
        )
