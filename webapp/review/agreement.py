"""How far a project's informants agree, on the items that several have labelled."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from ml_core.data.labels import is_urgent
from ml_core.metrics.agreement import cohen_kappa, krippendorff_alpha
from ml_core.metrics.tree_agreement import WordPair, word_pairs
from webapp.annotation.models import Purpose, Vote
from webapp.projects.models import COUNTED, Project
from webapp.review.weighing import overlapping
from webapp.treebank.votes import versions

MIN_MESSAGES, MIN_TREES = 10, 3  # below these, a figure would be mostly luck
_MOST_TREE_VOTES = 2000  # each is parsed and compared while the lead waits


@dataclass(frozen=True)
class Figures:
    """For everyone together, or for two people. Shares run from 0 to 1."""

    names: tuple[str, ...]
    items: int
    values: dict[str, float | None]


def of(project: Project) -> tuple[Figures, list[Figures]]:
    """The overall figures cover the votes that count. The pairs cover everyone, to show why not."""
    return _of_trees(project) if project.is_treebank else _of_messages(project)


def _of_messages(project: Project) -> tuple[Figures, list[Figures]]:
    given = _by_item(project, "label")
    counted = _counted_names(project)
    units = [[label for name, label in said.items() if name in counted] for said in given.values()]
    units = [labels for labels in units if len(labels) > 1]
    label_set = project.label_set
    overall = {"alpha": krippendorff_alpha(units, label_set.names if label_set.ordered else ())}
    if label_set.is_urgency:
        sides = ([str(is_urgent(label)) for label in labels] for labels in units)
        overall["urgent_alpha"] = krippendorff_alpha(sides)
    pairs = [
        Figures(
            names, len(both), {"same": fmean(a == b for a, b in both), "kappa": cohen_kappa(both)}
        )
        for names, both in _by_pair(given, MIN_MESSAGES).items()
    ]
    return Figures((), len(units), overall if len(units) >= MIN_MESSAGES else {}), pairs


def _of_trees(project: Project) -> tuple[Figures, list[Figures]]:
    given = _by_item(project, "annotation", _MOST_TREE_VOTES)
    trees = versions([annotation for said in given.values() for annotation in said.values()])
    counted = _counted_names(project)
    pairs, everyone = [], []
    for names, both in _by_pair(given, 1).items():
        words = [pair for ours, theirs in both for pair in word_pairs(trees[ours], trees[theirs])]
        everyone += words if counted.issuperset(names) else []
        if len(both) >= MIN_TREES:
            pairs.append(Figures(names, len(both), _tree_values(words)))
    items = sum(len(counted.intersection(said)) > 1 for said in given.values())
    return Figures((), items, _tree_values(everyone) if items >= MIN_TREES else {}), pairs


def _tree_values(words: list[WordPair]) -> dict[str, float | None]:
    """A word that the two cut differently counts against all three shares."""
    matched = [(pair.ours, pair.theirs) for pair in words if pair.theirs]
    relations = [(one.universal_relation, other.universal_relation) for one, other in matched]
    return {
        "heads": fmean(pair.same_head for pair in words),
        "relations": fmean(pair.same_relation for pair in words),
        "tags": fmean(pair.same_tag for pair in words),
        "alpha": krippendorff_alpha(relations),
        "tag_alpha": krippendorff_alpha((one.upos, other.upos) for one, other in matched),
        "kappa": cohen_kappa(relations),
    }


def _counted_names(project: Project) -> set[str]:
    return set(project.memberships.filter(COUNTED).values_list("user__username", flat=True))


def _by_item(project: Project, column: str, most: int | None = None) -> dict[int, dict]:
    votes = overlapping(Vote.objects.filter(member__project=project, purpose=Purpose.LABEL))
    rows = votes.order_by("-item").values_list("item", "member__user__username", column)
    given: dict[int, dict] = defaultdict(dict)
    for item, name, value in rows[:most]:
        given[item][name] = value
    return given


def _by_pair(given: dict[int, dict], least: int) -> dict[tuple[str, str], list[tuple]]:
    """Return what each two people said of the items that they share, the busiest pair first."""
    shared = defaultdict(list)
    for said in given.values():
        for one, other in combinations(sorted(said), 2):
            shared[one, other].append((said[one], said[other]))
    busiest = sorted(shared.items(), key=lambda entry: -len(entry[1]))
    return {names: both for names, both in busiest if len(both) >= least}
