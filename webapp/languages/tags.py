"""Template tags for the page's language."""

import functools
import json
from typing import Any

from django import template
from django.conf import settings
from django.utils import translation
from django.utils.html import json_script
from django.utils.translation.trans_real import DjangoTranslation
from django.views.i18n import JSONCatalog

register = template.Library()


class _Unescaped(json.JSONEncoder):
    """Escapes would double the size of Sinhala, and treble that of Arabic."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "ensure_ascii": False})


@register.filter
def as_script(value: object, element_id: str) -> str:
    return json_script(value, element_id, _Unescaped)


@register.simple_tag
def languages() -> list[tuple[str, str]]:
    """Each is named in itself, so these names must not be translated."""
    return settings.LANGUAGES


@register.simple_tag
def script_words() -> str:
    """Put the scripts' translations in the page, which may have to work with no network."""
    return _script_words(translation.get_language())


@functools.cache
def _script_words(language: str) -> str:
    catalog = JSONCatalog()
    catalog.translation = DjangoTranslation(language, "djangojs", settings.LOCALE_PATHS)
    return as_script(catalog.get_catalog(), "words")
