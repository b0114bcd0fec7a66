"""Finding messages among all of a project's. The page and the API share this form."""

from datetime import UTC, date, datetime, time
from typing import Any, cast

from django import forms
from django.db.models import Q, QuerySet

from ml_core.data.text import searchable
from webapp.annotation.models import Purpose, Vote
from webapp.projects.models import ASKED, Item, Project, Use
from webapp.projects.search_keys import cell_key
from webapp.triage.models import Translation

# No label's name has a colon.
NO_LABEL, ANY_LABEL, ALARMING = ":none", ":any", ":urgent"
MAX_QUERY = 200
_MAX_WORDS = 10


def _text(label: str) -> forms.CharField:
    widget = forms.TextInput({"dir": "auto", "autocapitalize": "none"})
    return forms.CharField(label=label, required=False, max_length=MAX_QUERY, widget=widget)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


def _hidden_id() -> forms.IntegerField:
    return forms.IntegerField(
        required=False, min_value=0, max_value=2**63 - 1, widget=forms.HiddenInput
    )


class SearchForm(forms.Form):
    q = _text("Words")
    label = forms.ChoiceField(required=False)
    informant = forms.ChoiceField(label="Labelled by", required=False)
    since = _day("Arrived from")
    until = _day("Until")
    column = forms.ChoiceField(required=False)
    value = _text("Its value")
    copies_of = _hidden_id()

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.project = project
        labels = {NO_LABEL: "No label yet", ANY_LABEL: "Any label"}
        labels |= {} if project.own_labels else {ALARMING: "Urgent, at any level"}
        people = project.memberships.order_by("user__username").values_list("pk", "user__username")
        for name, choices in [
            ("label", (labels | project.titles).items()),
            ("informant", people),
            ("column", [(column, column) for column in project.columns]),
        ]:
            cast(forms.ChoiceField, self.fields[name]).choices = [("", "Any"), *choices]

    @property
    def is_narrowed(self) -> bool:
        return any(field.value() for field in self.visible_fields() if field.name != "q")

    def clean_q(self) -> list[str]:
        """Words in double quotes stay together."""
        parts = searchable(self.cleaned_data["q"]).replace("“", '"').replace("”", '"').split('"')
        words = [*" ".join(parts[::2]).split(), *filter(None, parts[1::2])]
        if len(words) > _MAX_WORDS:  # a whole message was pasted
            return sorted(words, key=len)[-_MAX_WORDS:]
        return words

    def matches(self) -> QuerySet[Item]:
        """Return what meets every condition, the newest first."""
        asked, items = self.cleaned_data, self.project.items.exclude(use=Use.SOURCE)
        conditions = [self._label(), self._dates(), self._cell()]
        for word in asked["q"]:
            holds = Q(search_key__contains=word)
            conditions.append(holds | Q(pk__in=Translation.objects.filter(holds).values("item")))
        if asked["informant"]:
            votes = Vote.objects.filter(member=asked["informant"]).exclude(purpose=Purpose.PRACTICE)
            conditions.append(Q(pk__in=votes.values("item")))
        if asked["copies_of"] is not None:
            original = self.project.items.filter(pk=asked["copies_of"])
            conditions.append(Q(fingerprint__in=original.values("fingerprint")))
        return items.filter(*conditions).order_by("-pk")

    def _label(self) -> Q:
        if not (label := self.cleaned_data["label"]):
            return Q()
        special = {
            NO_LABEL: Q(label=""),
            ANY_LABEL: Q(label__gt=""),
            ALARMING: Q(label__in=self.project.alarming),
        }
        return Q(use__in=ASKED) & special.get(label, Q(label=label))

    def _dates(self) -> Q:
        since, until = self.cleaned_data["since"], self.cleaned_data["until"]
        if not (since or until):
            return Q()
        start = datetime.combine(since or date.min, time.min, UTC)
        end = datetime.combine(until or date.max, time.max, UTC)
        return Q(upload__imported_at__range=(start, end))

    def _cell(self) -> Q:
        """With no value, find the rows that have any. A star at the end stands for any letters."""
        column, value = self.cleaned_data["column"], self.cleaned_data["value"]
        if not column:
            return Q(search_key__contains=searchable(value.rstrip("*"))) if value else Q()
        key = cell_key(self.project.columns.index(column), value.rstrip("*"))
        return Q(search_key__contains=key if value and not value.endswith("*") else key[:-1])
