"""Filters that every template can use."""

from django import template

from ml_core.data.text import direction

register = template.Library()
register.filter(direction)


@register.filter
def points(score: float) -> int:
    """Show a score from 0 to 1 out of 100."""
    return round(100 * score)


@register.filter
def pairs(mapping: dict[str, str]) -> list[tuple[str, str]]:
    """List a mapping's entries. In a template, `.items` would find a column named "items"."""
    return list(mapping.items())
