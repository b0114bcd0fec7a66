from typing import Any

from django import forms

from webapp.datasets.models import Content, Dataset, Format


class DatasetForm(forms.ModelForm):
    class Meta:
        model = Dataset
        fields = [
            "format",
            "content",
            "is_binary",
            "has_predictions",
            "is_for_publishing",
            "keeps_columns",
        ]
        labels = {
            "is_binary": "Two levels: urgent or not",
            "has_predictions": "Add the model’s guesses, in columns of their own",
            "is_for_publishing": "It is meant for publishing",
            "keeps_columns": "When publishing, keep the imported ids and columns, masked too",
        }
        help_texts = {
            "is_for_publishing": "Masks phone numbers, e-mail addresses, handles and links to "
            "profiles. Names and street addresses stay, so read it first.",
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        project = self.instance.project
        formats = [entry for entry in Format if (entry == Format.CONLLU) == project.is_treebank]
        self.fields["format"] = forms.ChoiceField(choices=[(f.value, f.label) for f in formats])
        if project.is_treebank:
            contents = [
                (Content.LABELLED, "Finished trees"),
                (Content.VOTES, "Each person’s trees"),
            ]
            self.fields["content"] = forms.ChoiceField(choices=contents)
            del self.fields["has_predictions"], self.fields["keeps_columns"]
        if project.is_treebank or project.own_labels:
            del self.fields["is_binary"]
