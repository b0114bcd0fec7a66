"""The answers that an informant can give, and the guidelines that go with them."""

from dataclasses import dataclass

from ml_core.data.labels import URGENCY_LEVELS, URGENT

# S and U are taken by skip and undo.
KEYS = "1234567890abcdefghijklmnopqrtv"


@dataclass(frozen=True)
class Choice:
    name: str  # as it is stored and exported
    title: str
    guideline: str = ""
    level: str = ""  # picks the shape and the colour of an urgency level


_NOT, _SOMEWHAT, _DEFINITELY, _EXTREMELY = URGENCY_LEVELS
URGENCY_CHOICES = (
    Choice(_EXTREMELY, "Extremely urgent", "Life at risk now: trapped, badly hurt.", "extreme"),
    Choice(_DEFINITELY, "Definitely urgent", "Act soon: no water, people missing.", "definite"),
    Choice(_SOMEWHAT, "Somewhat urgent", "A need that may become pressing.", "somewhat"),
    Choice(_NOT, "Not urgent", "News, thanks, a finished rescue.", "none"),
)
# Only files bring this label. Informants say which of the top two levels they mean.
TWO_LEVEL_URGENT = Choice(URGENT, "Urgent", level="definite")

URGENCY_GUIDELINES = (
    "Ask yourself: does someone need help now, and how soon?\n\n"
    "The commonest mistake is to take a report of a past or finished rescue for a live request. "
    "If the help has already come, it is not urgent.\n\n"
    "If you cannot read a message, skip it, and someone else will get it."
)
