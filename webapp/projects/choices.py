"""The answers that an informant can give, and the guidelines that go with them."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from ml_core.data.labels import URGENCY_LEVELS, URGENT

# S and U are taken by skip and undo.
KEYS = "1234567890abcdefghijklmnopqrtv"


@dataclass(frozen=True)
class Choice:
    name: str  # as it is stored and exported
    title: str
    guideline: str = ""
    level: str = ""  # picks the shape and the colour of an urgency level
    examples: str = ""  # one on each line

    def reworded(self, wordings: dict[str, dict[str, str]]) -> "Choice":
        return replace(self, **wordings[self.name]) if self.name in wordings else self


def urgency_choices() -> tuple[Choice, ...]:
    none, somewhat, definite, extreme = URGENCY_LEVELS
    return (
        Choice(
            extreme, _("Extremely urgent"), _("Life at risk now: trapped, badly hurt."), "extreme"
        ),
        Choice(
            definite, _("Definitely urgent"), _("Act soon: no water, people missing."), "definite"
        ),
        Choice(somewhat, _("Somewhat urgent"), _("A need that may become pressing."), "somewhat"),
        Choice(none, _("Not urgent"), _("News, thanks, a finished rescue."), "none"),
    )


def two_level_urgent() -> Choice:
    """Only files bring this label. Informants say which of the top two levels they mean."""
    return Choice(URGENT, _("Urgent"), level="definite")


def urgency_guidelines() -> str:
    return _(
        "Ask yourself: does someone need help now, and how soon?\n\n"
        "The commonest mistake is to take a report of a past or finished rescue for a live "
        "request. If the help has already come, it is not urgent.\n\n"
        "If you cannot read a message, flag it, and someone else will get it."
    )
