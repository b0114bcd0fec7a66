"""Choosing a request's language: by the switch, which a cookie remembers, or by the browser."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation

from webapp.config.middleware import Handler

_YEAR = 365 * 24 * 3600


def choose_language(get_response: Handler) -> Handler:
    """The switch is a link, `?language=fr`, so that it works on every page and with no script."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # Browsers ask for Tagalog as Filipino.
        wanted = request.META.get("HTTP_ACCEPT_LANGUAGE", "")
        request.META["HTTP_ACCEPT_LANGUAGE"] = wanted.replace("fil", "tl")
        switched = request.GET.get("language", "")
        is_switched = switched in dict(settings.LANGUAGES)
        language = switched if is_switched else translation.get_language_from_request(request)
        with translation.override(language):
            response = get_response(request)
        if is_switched:
            response.set_cookie(settings.LANGUAGE_COOKIE_NAME, language, _YEAR, samesite="Lax")
        return response

    return middleware
