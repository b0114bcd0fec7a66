"""Finding a table's header, and which columns hold the text, the id and the label."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import regex

from ml_core.data.labels import URGENCY_LABELS, standard_label
from ml_core.data.tables import ReadOptions, Row
from ml_core.data.text import words
from ml_core.errors import InputError

# Each list runs from the surest name to the least sure.
_TEXT_NAMES = (
    "text", "message", "tweet", "sms", "msg", "body", "content", "sentence", "texte", "texto",
    "mesaj", "mensaje", "mensagem", "ujumbe", "mensahe", "nachricht", "contenu", "txt",
    "post", "comment", "description", "report",
)  # fmt: skip
_LABEL_NAMES = (
    "label", "urgency", "urgence", "urgencia", "ijans", "etiquette", "etiqueta", "class",
    "category",
)  # fmt: skip
_ID_NAMES = ("id", "identifier", "uuid", "uid")
_FILLER_WORDS = {"the", "of", "du", "de", "del", "full", "raw", "original", "level", "str", "gold"}
_ASIDE = regex.compile(r"\(.*\)|\[.*\]")
_WORD_SEAM = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_MAX_TITLE_ROWS = 30
_MAX_NAME_WORDS = 4


@dataclass(frozen=True)
class Roles:
    """The columns that become a record's fields. All others are kept as its `meta`."""

    text: str
    id: str | None
    label: str | None


def _name_words(name: str) -> list[str]:
    spaced = _WORD_SEAM.sub(" ", _ASIDE.sub("", name[:100]))
    plain = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", spaced)).casefold()
    return [word for word in words(plain) if word not in _FILLER_WORDS]


def _sureness(name: str, known: tuple[str, ...]) -> int:
    """Rate a column name against the known names for a role; 0 when it is not one of them.

    "Tweet text", "messageId" and "Urgency label" count: each adds only words for the message
    itself or for the role. "User id" and "Message date" do not.
    """
    found = _name_words(name)
    if len(found) == 1:  # written as one word, such as "tweetid"
        prefix = next((noun for noun in _TEXT_NAMES if found[0].startswith(noun)), "")
        if prefix and found[0].removeprefix(prefix) in known:
            found = [prefix, found[0].removeprefix(prefix)]
    nouns = {*known, *_TEXT_NAMES}
    found = [word if word in nouns else word.removesuffix("s") for word in found]
    ranks = [len(known) - known.index(word) for word in found if word in known]
    if not ranks or not nouns.issuperset(found):
        return 0
    return 2 * max(ranks) + (len(found) == 1)


def _surest(columns: Sequence[str], known: tuple[str, ...]) -> str | None:
    best = max(columns, key=lambda name: _sureness(name, known), default=None)
    return best if best and _sureness(best, known) else None


def text_name_among(columns: Sequence[str]) -> str | None:
    return _surest(columns, _TEXT_NAMES)


def header_strength(cells: Sequence[str]) -> tuple[int, int]:
    """Rate a row as a header: the roles that it names, then the cells that it fills."""
    filled = [cell for cell in cells if cell]
    roles = sum(bool(_surest(filled, known)) for known in (_TEXT_NAMES, _ID_NAMES, _LABEL_NAMES))
    is_data = roles < 2 and any(map(is_value, filled))
    return (0 if is_data else roles, len(filled))


def is_value(cell: str) -> bool:
    """Say whether a cell is a number, a date or an urgency label, which no header holds."""
    is_number = bool(regex.fullmatch(r"[-+]?\d[\d\s.,:/TZ+-]*", cell))
    return is_number or standard_label(cell) in URGENCY_LABELS


def find_header(rows: Sequence[Sequence[str]], present: bool | None) -> int | None:
    """Return the position of the header among a table's first filled rows, if it has one."""
    if present is False or not rows:
        return None
    strengths = [header_strength(cells) for cells in rows[:_MAX_TITLE_ROWS]]
    widths = sorted(width for _, width in strengths)
    usual_width = widths[len(widths) // 2]
    named = [
        position
        for position, (roles, width) in enumerate(strengths)
        # A lone "Messages" above a wider table is its title; far down a list, it is a message.
        if roles and (width > 1 or (usual_width == 1 and position < 3))
    ]
    if named:
        return max(named, key=strengths.__getitem__)
    first = next(position for position, (_, width) in enumerate(strengths) if width >= usual_width)
    return first if present or _stands_out(rows[first], rows[first + 1 :]) else None


def _stands_out(first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Say whether a row of unknown names is a header, by how it differs from the rows below."""
    if len(first) < 2 or not rest or any(map(is_value, first)):
        return False
    if any(map(is_value, rest[0])):
        return True
    longest_below = fmean(max(len(cell.split()) for cell in cells) for cells in rest)
    return 2 * max(len(cell.split()) for cell in first) <= min(longest_below, 2 * _MAX_NAME_WORDS)


def distinct_names(header: Sequence[str]) -> list[str]:
    """Name the unnamed columns and number the repeated ones, so that none hides another."""
    names: list[str] = []
    for position, cell in enumerate(header, start=1):
        name = " ".join(cell.split()) or f"column {position}"
        while name in names:
            name += f" {position}"
        names.append(name)
    return names


def assign_roles(columns: Sequence[str], sample: Sequence[Row], options: ReadOptions) -> Roles:
    """Take the columns that the user chose, and guess the rest from names and then from values."""
    wanted = (options.text_column, options.id_column, options.label_column)
    text, id_, label = (_find(name, columns) if name else None for name in wanted)
    values = {name: [row.values[name] for row in sample if name in row.values] for name in columns}

    def free() -> list[str]:
        return [name for name in columns if name not in (text, id_, label)]

    if options.id_column is None:
        id_ = _surest(free(), _ID_NAMES)
    if options.label_column is None:
        urgencies = [
            name
            for name in free()
            if values[name] and URGENCY_LABELS.issuperset(map(standard_label, values[name]))
        ]
        named = _surest(free(), _LABEL_NAMES)
        is_plain = named is not None and _name_words(named) == ["label"]
        label = named if is_plain or named in urgencies else next(iter(urgencies), named)
    text = text or text_name_among(free()) or _wordiest(free(), values)
    if text is None:
        raise InputError(
            f"no column clearly holds the messages (the columns are {', '.join(columns)}). "
            'Name one "text", or choose it (--text-column).'
        )
    if text in (id_, label) or (id_ and id_ == label):
        raise InputError("one column was chosen for two purposes. Choose each column once.")
    return Roles(text, id_, label)


def _find(wanted: str, columns: Sequence[str]) -> str:
    matches = [name for name in columns if name.casefold() == wanted.strip().casefold()]
    if not matches:
        raise InputError(f'there is no column "{wanted}". The columns are {", ".join(columns)}.')
    return wanted if wanted in matches else matches[0]


def _wordiest(columns: Sequence[str], values: dict[str, list[str]]) -> str | None:
    """Return the column with at least twice the letters of any other, if it holds phrases."""
    if len(values) == 1:
        return next(iter(columns), None)
    letters = {name: sum(map(str.isalpha, "".join(values[name]))) for name in columns}
    first, second, *_ = [*sorted(letters.values(), reverse=True), 0, 0]
    if not first or first < 2 * second:
        return None
    best = max(letters, key=letters.__getitem__)
    # By length too, since some scripts use no spaces.
    has_phrases = any(" " in value or len(value.encode()) > 15 for value in values[best])
    return best if has_phrases else None
