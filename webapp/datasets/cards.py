"""The data card: what a dataset holds, and how it came to be."""

import re
from collections import Counter

from django.template.loader import render_to_string

from ml_core.catalog.strategies import STRATEGIES, TREE_STRATEGIES
from webapp.annotation.models import Purpose
from webapp.datasets.anonymity import anonymous
from webapp.datasets.models import Dataset
from webapp.projects.choices import urgency_guidelines
from webapp.projects.models import ASKED, COUNTED
from webapp.review import agreement, exporting
from webapp.review.weighing import decisions_in
from webapp.treebank.models import TreeState

Counts = Counter[tuple[str, str]]  # rows, by split and label
HUGGING_FACE_SPLITS = {"train": "train", "dev": "validation", "test": "test"}


def card_of(dataset: Dataset, counts: Counts) -> str:
    project = dataset.project
    shown = anonymous if dataset.is_for_publishing else str
    splits = [split for split in (*ASKED, "votes") if any(split == key[0] for key in counts)]
    labels = sorted({label for _, label in counts}, key=lambda label: (not label, label))
    is_urgency = not (project.own_labels or project.is_treebank)
    meanings = [] if project.is_treebank else project.choices
    guidelines = [
        project.guidelines or urgency_guidelines() * is_urgency,
        *(f"{choice.name}: {choice.guideline}\n{choice.examples}".strip() for choice in meanings),
    ]
    labelled = project.items.filter(use__in=ASKED, label__gt="")
    labelled = labelled.filter(label=TreeState.FINISHED) if project.is_treebank else labelled
    context = {
        "dataset": dataset,
        "project": project,
        "name": _as_text(shown(project.name)),
        "splits": splits,
        "files": [HUGGING_FACE_SPLITS.get(split) for split in splits],
        "counts": [(_as_text(label), [counts[s, label] for s in splits]) for label in labels],
        "own": labelled.filter(is_informants_label=True).count(),
        "imported": labelled.filter(is_informants_label=False).count(),
        "agreement": agreement.of(project)[0],
        "strategy": (TREE_STRATEGIES if project.is_treebank else STRATEGIES)[project.strategy],
        "decided": decisions_in(project).distinct().count(),
        "checks": project.questions.filter(purpose=Purpose.CHECK).count(),
        "left_out": project.memberships.exclude(COUNTED).count(),
        "guidelines": shown("\n\n".join(filter(None, guidelines))).splitlines(),
        "credits": [_as_text(line) for line in exporting.credits(project)],
    }
    return re.sub(r"\n{3,}", "\n\n", render_to_string("datasets/card.md", context)).lstrip()


def _as_text(words: str) -> str:
    """Keep people's words from passing for Markdown or HTML."""
    return re.sub(r"[\\`*<>\[\]|#&!]", r"\\\g<0>", " ".join(words.split()))
