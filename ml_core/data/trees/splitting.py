"""Splitting raw text into sentences and words, by what Unicode says of each character.

No language is assumed, so clitics stay on their words, and scripts with no spaces are not cut into
real words: Han goes by the character, and Thai by the stretch between spaces.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

import regex

from ml_core.data.limits import MAX_SENTENCE_LINES
from ml_core.data.records import Record
from ml_core.data.text import WORD_CHARACTER
from ml_core.data.trees.sentences import BLANK, Node, Sentence

_LETTERS = rf"(?:(?!\p{{Han}}){WORD_CHARACTER})++"
_TOKEN = regex.compile(
    rf"""(?:https?://|www\.)\S*[\w/]
    | [\w.+-]{{1,64}}@\w+(?:[.-]\w+)+
    | (?:\p{{L}}\.){{2,}}(?!\w)                      # U.N.
    | [#@]?{_LETTERS}(?:(?:['’-]|(?<=\d)[.,:/](?=\d)){_LETTERS})*
    | [.!?]+ | -+ | \X""",
    regex.VERBOSE,
)
_END = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSER = regex.compile(r"""[\p{Pe}\p{Pf}"'\p{Sentence_Terminal}]+""")
_TITLE_OR_INITIAL = regex.compile(r"\p{Lu}|Mrs?|Ms|Mme|Dr|Prof|St")
_MAX_WORDS = MAX_SENTENCE_LINES // 2  # text with no full stops must still read back

Token = tuple[str, bool]  # its form, and whether a space follows


def split_records(records: Iterable[Record]) -> Iterator[Sentence]:
    """Split each record. Its id is kept in a comment, since ids may repeat or hold spaces."""
    numbers = count(1)
    for record in records:
        origin = [f"# source_id = {_tidy(record.id)}"] if record.id else []
        for tokens in split(record.text):
            nodes = [
                Node(str(number), form, misc=BLANK if is_spaced else "SpaceAfter=No")
                for number, (form, is_spaced) in enumerate(tokens, start=1)
            ]
            text = Sentence(nodes).spelled_out()
            comments = [f"# sent_id = {next(numbers)}", *origin, f"# text = {text}"]
            yield Sentence(nodes, comments, record.line)


def split(text: str) -> Iterator[list[Token]]:
    """Yield each sentence's tokens, in NFC. A line break always ends a sentence."""
    for line in text.splitlines():
        tokens = [token for stretch in _tidy(line).split() for token in _tokens(stretch)]
        start = 0
        for end in range(1, len(tokens) + 1):
            if end in (len(tokens), start + _MAX_WORDS) or _is_boundary(tokens, start, end):
                yield tokens[start:end]
                start = end


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _tokens(stretch: str) -> list[Token]:
    forms = [match[0] for match in _TOKEN.finditer(stretch)]
    return [(form, place == len(forms)) for place, form in enumerate(forms, start=1)]


def _is_boundary(tokens: list[Token], start: int, end: int) -> bool:
    (last, is_spaced), (following, _) = tokens[end - 1], tokens[end]
    if not _CLOSER.fullmatch(last) and not _END.fullmatch(last):
        return False
    if following[0].islower() or following in "»”)" or _END.fullmatch(following):
        return False
    # The mark may stand inside a few closing quotes and brackets.
    for place in range(end - 1, max(start, end - 5), -1):
        mark = tokens[place][0]
        if _END.fullmatch(mark):
            is_abbreviation = mark == "." and _TITLE_OR_INITIAL.fullmatch(tokens[place - 1][0])
            # Full-width marks need no space after them.
            is_apart = is_spaced or (not mark.isascii() and not _CLOSER.fullmatch(following))
            return is_apart and not is_abbreviation
        if not _CLOSER.fullmatch(mark):
            break
    return False
