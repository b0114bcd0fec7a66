"""The parts of a project that a method may read. Its test items are never among them."""

from ml_core.catalog.method import Input, Method
from webapp.projects.models import Project, Use
from webapp.review.weighing import counted_votes

UNLABELLED, VOTES = "unlabelled", "votes"


def offered(project: Project, method: Method, entry: Input) -> dict[str, str]:
    """Return the title of each part that can be this input, and is not empty."""
    if entry.artifact or project.is_treebank != (method.reads == "trees"):
        return {}
    if method.reads == "votes":
        is_wanted = entry.name != Use.DEV and counted_votes(project).exists()
        return {VOTES: "This project’s votes"} if is_wanted else {}
    noun = "trees" if project.is_treebank else "labels"
    titles: dict[str, str] = {UNLABELLED: f"This project’s unlabelled {project.noun}s"}
    if entry.labelled and entry.name == Use.DEV:
        titles = {Use.DEV.value: f"This project’s dev {noun}"}
    elif entry.labelled:
        titles = {
            Use.TRAIN.value: f"This project’s training {noun}",
            Use.SOURCE.value: "This project’s examples from elsewhere",
        }
    return {part: title for part, title in titles.items() if _has(project, part)}


def _has(project: Project, part: str) -> bool:
    if part == UNLABELLED:
        return project.items.filter(use=Use.TRAIN, label="").exists()
    return project.items.filter(use=part, label__gt="").exists()
