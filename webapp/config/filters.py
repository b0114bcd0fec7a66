"""Filters that every template can use."""

import segno
from django import template
from django.utils.safestring import mark_safe

from ml_core.data.text import direction
from webapp.annotation.masking import as_seen_by
from webapp.projects.models import Membership

register = template.Library()
register.filter(direction)


@register.filter
def points(score: float) -> int:
    """Show a score from 0 to 1 out of 100."""
    return round(100 * score)


@register.filter
def signed_points(difference: float) -> str:
    return f"{100 * difference:+.1f}".replace("-", "−")


@register.filter
def likelihood(chance: float) -> int:
    """A model is never certain, so it never shows as 0% or 100%."""
    return min(99, max(1, points(chance)))


@register.filter
def seen_by(text: str, member: Membership) -> str:
    return as_seen_by(member, text)


@register.filter
def qr_code(link: str) -> str:
    """Dark on white in any theme, since not every camera reads the reverse."""
    drawn = segno.make_qr(link).svg_inline(
        omitsize=True, light="#fff", svgclass="qr", title="QR code"
    )
    return mark_safe(drawn.replace("<svg", '<svg role="img"', 1))


@register.filter
def pairs(mapping: dict[str, str]) -> list[tuple[str, str]]:
    """List a mapping's entries. In a template, `.items` would find a column named "items"."""
    return list(mapping.items())
