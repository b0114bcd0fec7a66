"""The universal parts of speech, relations and features, each with its explanation."""

import tomllib
from importlib.resources import files

_LISTED = tomllib.loads((files(__package__) / "inventory.toml").read_text("utf-8"))

UPOS: dict[str, str] = _LISTED["upos"]
RELATIONS: dict[str, str] = _LISTED["relations"]
ENHANCED_RELATIONS = {*RELATIONS, "ref"}
FEATURES = {
    f"{name}={value}": f"{meaning[0].upper()}{meaning[1:]}."
    for name, values in _LISTED["features"].items()
    for value, meaning in values.items()
}
