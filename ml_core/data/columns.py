"""Finding which columns hold the text, the id and the label."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from ml_core.data.labels import URGENCY_LABELS, standard_label
from ml_core.data.other_tools import label_column
from ml_core.data.tables import ReadOptions, Row
from ml_core.data.text import clean, words
from ml_core.errors import InputError

# These often name a column beside the messages, and with "SMS" they also occur as values.
_VAGUE_NAMES = ("post", "comment", "description", "report")
_VALUE_NAMES = (*_VAGUE_NAMES, "sms")
# Each list runs from the surest name to the least sure.
_TEXT_NAMES = (
    "text", "message", "tweet", "sms", "msg", "body", "content", "sentence", "texte", "texto",
    "mesaj", "mensaje", "mensagem", "ujumbe", "mensahe", "nachricht", "contenu", "txt",
    *_VAGUE_NAMES,
)  # fmt: skip
_LABEL_NAMES = (
    "label", "urgency", "urgence", "urgencia", "ijans", "etiquette", "etiqueta", "class",
    "category",
)  # fmt: skip
_ID_NAMES = ("id", "identifier", "uuid", "uid")
_FILLER_WORDS = {
    "the", "of", "du", "de", "del", "full", "raw", "original", "level", "str", "gold", "final",
    "true", "human", "manual",
}  # fmt: skip
_MODEL_OUTPUT = regex.compile(r"pred|model|guess|auto|suggest|machine", regex.IGNORECASE)
_ASIDE = regex.compile(r"\(.*\)|\[.*\]")
_WORD_SEAM = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")


@dataclass(frozen=True)
class Roles:
    """The columns that become a record's fields. All others are kept as its `meta`."""

    text: str  # empty for a file of ids and labels alone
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


def named_roles(cells: Sequence[str]) -> int:
    """Count how many of the text, the id and the label these cells name."""
    return sum(bool(_surest(cells, known)) for known in (_TEXT_NAMES, _ID_NAMES, _LABEL_NAMES))


def may_be_a_value(name: str) -> bool:
    return bool(_sureness(name, _VALUE_NAMES)) and _name_words(name)[0].startswith(_VALUE_NAMES)


def is_value(cell: str) -> bool:
    """Say whether a cell is a number, a date or an urgency label, which few headers hold."""
    is_number = bool(regex.fullmatch(r"[-+]?\d[\d\s.,:/TZ+-]*", cell))
    return is_number or standard_label(cell) in URGENCY_LABELS


def is_phrase(cell: str) -> bool:
    # By length too, since some scripts use no spaces.
    return (" " in cell or len(cell.encode()) > 15) and not is_value(cell)


def assign_roles(
    columns: Sequence[str], sample: Sequence[Row], options: ReadOptions, may_lack_text: bool = False
) -> Roles:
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
            if values[name]
            and URGENCY_LABELS.issuperset(map(standard_label, values[name]))
            and not _MODEL_OUTPUT.search(name)
        ]
        named = _surest(free(), _LABEL_NAMES)
        is_plain = named is not None and _name_words(named) == ["label"]
        label = named if is_plain or named in urgencies else next(iter(urgencies), named)
    if text is None:
        named, wordiest = text_name_among(free()), _wordiest(free(), values)
        is_vague = named is not None and set(_name_words(named)) <= set(_VAGUE_NAMES)
        text = (wordiest or named) if is_vague else (named or wordiest)
    if label is None and options.label_column is None:
        label = label_column(free())
    if text is None and may_lack_text and id_ and label and not free():
        return Roles("", id_, label)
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
    letters = {name: sum(map(str.isalpha, clean(" ".join(values[name])))) for name in columns}
    first, second, *_ = [*sorted(letters.values(), reverse=True), 0, 0]
    if not first or first < 2 * second:
        return None
    best = max(letters, key=letters.__getitem__)
    return best if any(map(is_phrase, values[best])) else None
