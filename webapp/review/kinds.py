"""What differs between messages and trees, when it comes to votes."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from webapp.annotation import labels
from webapp.annotation.checks import Grader
from webapp.projects.models import Project
from webapp.treebank import votes as trees


class Rules(NamedTuple):
    settle: Callable[[Project, Collection[int]], None]
    grades: Grader


def rules_of(project: Project) -> Rules:
    if project.is_treebank:
        return Rules(trees.settle, trees.grades)
    return Rules(labels.settle, labels.grades)
