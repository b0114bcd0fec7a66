"""Files in which several people label the same items, one vote to a row."""

from collections.abc import Sequence
from typing import NamedTuple

from ml_core.data.labels import spelling_key, standard_label
from ml_core.data.readers import RecordReader
from ml_core.data.tables import RowError
from ml_core.errors import InputError

# Each runs from the surest name to the least sure.
_NAMES = {
    "item": ("item", "itemid", "task", "taskid", "message", "messageid", "question", "id", "text"),
    "voter": tuple(
        name + ending
        for name in ("informant", "worker", "annotator", "voter", "rater", "coder", "user")
        for ending in ("", "id")
    ),
    "label": ("label", "vote", "answer", "response", "rating", "urgency"),
    "gold": ("gold", "goldlabel", "truth", "truelabel"),
}
_NEEDED = {"item": "item", "voter": "informant", "label": "label"}


class Vote(NamedTuple):
    item: str
    voter: str
    label: str
    gold: str = ""  # the right label, where it is known. It only ever scores.


def read_votes(reader: RecordReader) -> list[Vote]:
    """Read a whole file. A row with no label is someone who gave no vote."""
    votes = []
    with reader.table() as table:
        chosen = {"item": reader.options.id_column, "label": reader.options.label_column}
        roles: list[str] = []
        for line, values, _ in table.rows:
            roles = roles or _roles([*table.columns, *values], chosen)
            item, voter, label, gold = (values.get(name, "") for name in roles)
            if label and not (item and voter):
                raise RowError(line, f'this vote has no "{roles[bool(item)]}". Fill it in.')
            if label:
                votes.append(Vote(item, voter, standard_label(label), standard_label(gold)))
        if not votes:
            raise InputError("there are no votes in it.")
    return _in_one_case(votes)


def _roles(columns: Sequence[str], chosen: dict[str, str | None]) -> list[str]:
    by_key = {spelling_key(name): name for name in columns}
    found = []
    for role, usual in _NAMES.items():
        wanted = chosen.get(role)
        names = [spelling_key(wanted)] if wanted else usual
        found.append(next((by_key[name] for name in names if name in by_key), ""))
        if role in _NEEDED and not found[-1]:
            raise InputError(
                f'there is no column "{wanted or _NEEDED[role]}". Votes need the columns item, '
                f"informant and label; these are {', '.join(by_key.values())}."
            )
    return found


def _in_one_case(votes: list[Vote]) -> list[Vote]:
    """Spell each label as it first came, or "Yes" would split the vote with "yes"."""
    first: dict[str, str] = {}
    spelled = [[first.setdefault(label.casefold(), label) for label in vote[2:]] for vote in votes]
    return [Vote(*vote[:2], *labels) for vote, labels in zip(votes, spelled, strict=True)]
