from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from webapp.annotation.checks import MIN_CHECKS
from webapp.annotation.models import Purpose
from webapp.annotation.remarks import MAX_NOTE
from webapp.projects.models import Project

MAX_LABELS_WANTED = 10


class QuestionForm(forms.Form):
    purpose = forms.ChoiceField(
        label=_("Ask every informant"),
        required=False,
        choices=[
            ("", _("No")),
            (Purpose.PRACTICE, _("For practice, showing the answer")),
            (Purpose.CHECK, _("As a hidden check")),
        ],
    )
    explanation = forms.CharField(
        label=_("Why that is the answer, for practice"),
        required=False,
        max_length=MAX_NOTE,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
    )


class TrustForm(forms.ModelForm):
    labels_wanted = forms.IntegerField(
        min_value=1,
        max_value=MAX_LABELS_WANTED,
        label="People for each item",
        help_text="None of them sees another’s answer. With 1, no item is asked about twice.",
    )
    overlap_percent = forms.IntegerField(min_value=1, max_value=100, label="The random share, %")
    check_every = forms.IntegerField(
        min_value=2, max_value=100, label="One hidden check in how many items"
    )
    pass_mark = forms.IntegerField(
        min_value=0,
        max_value=100,
        label="Pass mark, %",
        help_text=f"After {MIN_CHECKS} checks, someone’s labels are left out for as long as they "
        "score below it. With 0, nobody fails.",
    )

    class Meta:
        model = Project
        fields = [
            "labels_wanted",
            "overlap",
            "overlap_percent",
            "aggregation",
            "check_every",
            "pass_mark",
        ]
        labels = {"overlap": "Which items get that many", "aggregation": "When people disagree"}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.is_treebank:
            del self.fields["aggregation"]
