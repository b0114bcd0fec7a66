"""Text as the models see it. Stored text is never changed."""

import hashlib
import html
import unicodedata

import regex

# `re`'s \w leaves out combining marks and joiners, which cuts Sinhala and Odia words apart.
WORD_CHARACTER = r"[\p{L}\p{M}\p{N}\u200c\u200d]"
_WORD = regex.compile(WORD_CHARACTER + "+")
_WORD_OR_PICTURE = regex.compile(WORD_CHARACTER + r"+|\p{So}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_RETWEET_MARK = regex.compile(r"^\s*(?:RT\s*:?\s*@\w+\s*:?\s*)+", regex.IGNORECASE)
_LINK_OR_USER_NAME = regex.compile(r"(?:https?://|\bwww\.|\bpic\.twitter\.com/)\S*|(?<!\w)@\w+")
_LINK = regex.compile(r"https?://\S*")
_MAP_SITE = regex.compile(r"maps|openstreetmap|osm\.org|w3w|what3words|waze")
_HASHTAG = regex.compile(r"#(\w+)")
_HASHTAG_SEAM = regex.compile(r"_|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
# Accents, Hebrew and Arabic vowel points, the tatweel and joiners: people type them or do not.
_OPTIONAL_MARKS = regex.compile(r"[\u0300-\u036f\u05b0-\u05c2\u0640\u064b-\u065f\u0670\p{Cf}]+")
_SHOUTED_WORDS = regex.compile(r"\b\p{Lu}{2,}(?:[^\p{L}]+\p{Lu}+\b){2,}")


def words(text: str) -> list[str]:
    """Split text in any script into words. This is the one tokenizer for every model."""
    return _WORD.findall(text)


def clean(text: str) -> str:
    """Drop links, user names and retweet marks, split hashtags, and lower shouted passages.

    Cased encoders shred capitals into single letters, and people in danger often type in them.
    """
    text = unicodedata.normalize("NFC", html.unescape(text))
    text = _without_addresses(text)
    if "#" in text:
        text = _HASHTAG.sub(lambda tag: " " + _HASHTAG_SEAM.sub(" ", tag[1]), text)
    text = _SHOUTED_WORDS.sub(lambda passage: passage[0].lower(), text)
    return " ".join(text.split())


def direction(text: str) -> str:
    """Return "rtl" or "ltr", by most of the letters. A browser goes by the first one alone."""
    prose = _without_addresses(text)
    return "rtl" if 2 * len(_RIGHT_TO_LEFT.findall(prose)) > sum(map(str.isalpha, prose)) else "ltr"


def searchable(text: str) -> str:
    """Fold letter case, spacing and optional marks. Indic vowel signs are letters, and stay."""
    if not text.isascii():
        text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return " ".join(text.casefold().split())


def fingerprint(text: str) -> int:
    """Return a number shared by copies of a message.

    Copies may differ in retweet marks, links, user names, letter case, spacing and punctuation.
    One different word, digit or map link makes a different message: it may be another address.
    """
    if "&" in text:
        text = html.unescape(text)
    folded = unicodedata.normalize("NFC", _without_addresses(text)).casefold()
    places = list(filter(_MAP_SITE.search, _LINK.findall(text))) if "/" in text else []
    # A message of links or punctuation alone has nothing else to be told apart by.
    return digest(" ".join(_WORD_OR_PICTURE.findall(folded) + places) or text)


def is_retweet(text: str) -> bool:
    return bool(_RETWEET_MARK.match(text))


def digest(text: str) -> int:
    """Hash text to a signed 64-bit number that is the same on every machine."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _without_addresses(text: str) -> str:
    # The plain searches spare most messages the far slower patterns.
    if "@" in text:
        text = _RETWEET_MARK.sub("", text)
    if "@" in text or "/" in text or "www." in text:
        text = _LINK_OR_USER_NAME.sub(" ", text)
    return text
