"""The labels that a project offers: the universal ones, and its own."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from ml_core.data.trees.field_checks import field_faults
from ml_core.data.trees.inventory import FEATURES, RELATIONS, UPOS
from ml_core.data.trees.sentences import BLANK, Node
from webapp.projects.models import Project

MAX_OWN_LABELS = 1000


def is_relation(name: str) -> bool:
    return name != BLANK and not any(field_faults(Node("1", "a", deprel=name)))


def is_feature(name: str) -> bool:
    is_single = name != BLANK and not {",", "|"} & set(name)
    return is_single and not any(field_faults(Node("1", "a", feats=name)))


def adopt(project: Project, relations: Iterable[str], bundles: Iterable[str]) -> None:
    """Add the sound subtypes and features that a file uses. Call it with the project locked."""
    project.refresh_from_db(fields=["own_relations", "own_features"])
    entries = (entry.partition("=") for bundle in bundles for entry in bundle.split("|"))
    features = {f"{name}={value}" for name, _sign, values in entries for value in values.split(",")}
    for own, names in (
        (project.own_relations, filter(is_relation, set(relations) - set(RELATIONS))),
        (project.own_features, filter(is_feature, features - set(FEATURES))),
    ):
        for name in sorted(set(names) - set(own))[: max(0, MAX_OWN_LABELS - len(own))]:
            own[name] = ""
    project.save(update_fields=["own_relations", "own_features"])


def offered(project: Project) -> dict[str, dict[str, str]]:
    """Return each label's explanation, by the column that takes it: the lead's, or else ours."""

    def explained(universal: dict[str, str]) -> dict[str, str]:
        return {
            name: project.wordings.get(name, {}).get("guideline") or _(meaning)
            for name, meaning in universal.items()
        }

    relations, features = explained(RELATIONS), explained(FEATURES)
    for name, meaning in project.own_relations.items():
        universal, _colon, subtype = name.partition(":")
        kind = _("A kind of %(relation)s.") % {"relation": universal} + " " if subtype else ""
        relations[name] = meaning or kind + relations[universal]
    for name, meaning in project.own_features.items():
        features[name] = meaning or features.get(name, _("One of this project’s own features."))
    return {
        "upos": explained(UPOS),
        "deprel": dict(sorted(relations.items())),
        "feats": dict(sorted(features.items())),
    }
