"""Finding sentences by their words."""

from collections.abc import Iterator
from dataclasses import dataclass

from django import forms
from django.db.models import Q, QuerySet

from ml_core.data.trees.inventory import UPOS
from webapp.projects.models import Project
from webapp.treebank.models import Tree, TreeState, Word
from webapp.treebank.storing import own_trees, search_key

_TAGS = [("", "Any"), *((tag, tag) for tag in UPOS)]
_FLAGGED = "flagged"
_STATES = [
    ("", "Any"),
    *((state.value, state.label) for state in TreeState if state != TreeState.MERGED),
    (_FLAGGED, "With a fault"),
]


def _text_field(label: str, **attributes: str) -> forms.CharField:
    widget = forms.TextInput({"dir": "auto", "autocapitalize": "none", **attributes})
    return forms.CharField(label=label, required=False, max_length=200, widget=widget)


class SearchForm(forms.Form):
    form = _text_field("Form")
    lemma = _text_field("Lemma")
    upos = forms.ChoiceField(label="Tag", choices=_TAGS, required=False)
    relation = _text_field("Relation", list="relations")
    head = _text_field("Head’s form or lemma")
    head_upos = forms.ChoiceField(label="Head’s tag", choices=_TAGS, required=False)
    state = forms.ChoiceField(label="Tree", choices=_STATES, required=False)

    def word_condition(self) -> Q:
        """Return what one word must meet. A relation also finds its subtypes."""
        asked, condition = self.cleaned_data, Q()
        for name in "upos", "head_upos":
            condition &= Q(**{name: asked[name]}) if asked[name] else Q()
        if relation := asked["relation"].lower():
            condition &= Q(relation=relation) | Q(relation__startswith=f"{relation}:")
        head = _spelled("head_form", asked["head"]) | _spelled("head_lemma", asked["head"])
        return (
            condition & head & _spelled("form", asked["form"]) & _spelled("lemma", asked["lemma"])
        )


def _spelled(column: str, pattern: str) -> Q:
    """Match a whole word in any letter case. A star at either end stands for any letters."""
    key = search_key(pattern)
    stem = key.strip("*")
    if not stem:
        return Q(**{column: key}) if key else Q()
    lookups = {(1, 1): "contains", (1, 0): "endswith", (0, 1): "startswith", (0, 0): "exact"}
    return Q(**{f"{column}__{lookups[key.startswith('*'), key.endswith('*')]}": stem})


def matching_trees(project: Project, form: SearchForm) -> QuerySet[Tree]:
    trees, state = own_trees(project).order_by("pk"), form.cleaned_data["state"]
    if state:
        trees = trees.exclude(problem="") if state == _FLAGGED else trees.filter(state=state)
    if condition := form.word_condition():
        trees = trees.filter(pk__in=Word.objects.filter(condition, project=project).values("tree"))
    return trees


@dataclass(frozen=True)
class Hit:
    tree: Tree
    pieces: list[tuple[str, bool]]  # each word with the space after it, and whether it matched
    place: int  # of the first match


def hits(trees: list[Tree], form: SearchForm) -> Iterator[Hit]:
    condition = form.word_condition()
    words = Word.objects.filter(condition, tree__in=trees) if condition else Word.objects.none()
    matched = set(words.values_list("tree", "place"))
    for tree in trees:
        nodes = [word for sentence in tree.sentences for word in sentence.words]
        marks = [(tree.pk, place) in matched for place in range(len(nodes))]
        spaced = (word.form + " " * word.has_space_after for word in nodes)
        yield Hit(tree, list(zip(spaced, marks, strict=True)), marks.index(max(marks)))
