"""Hiding phone numbers from the people who label."""

import regex

from webapp.projects.models import Membership

MASK = "•"
_MIN_DIGITS = 7
# Digits of any script, with at most three of the marks that people put between them.
_NUMBER = regex.compile(r"\d(?:[\s\p{Pd}\p{Cf}.,/()_*]{0,3}+\d)++")
_DIGIT = regex.compile(r"\d")
# When something happened bears on how urgent it is, so a date that stands alone is shown.
_YEAR, _DAY, _HOUR = r"(?:19|20)\d\d", r"(?:[0-2]?\d|3[01])", r"(?:,? [0-2]?\d)?"
_DATE = regex.compile(
    rf"(?:{_DAY}([-/.]){_DAY}\1{_YEAR}|{_YEAR}([-/.]){_DAY}\2{_DAY}){_HOUR}|{_YEAR}–{_YEAR}"
)
_AMOUNT = regex.compile(r"[1-9]\d{0,2}(?:,\d{3}){2}")  # in millions


def masked(text: str) -> str:
    """Put a dot for each digit of a number that is long enough to dial. The length stays."""
    return _NUMBER.sub(_hide, text)


def as_seen_by(member: Membership, text: str) -> str:
    return masked(text) if member.sees_masks else text


def _hide(number: regex.Match) -> str:
    hidden, digits = _DIGIT.subn(MASK, number[0])
    is_harmless = digits < _MIN_DIGITS or _DATE.fullmatch(number[0]) or _AMOUNT.fullmatch(number[0])
    return number[0] if is_harmless else hidden
