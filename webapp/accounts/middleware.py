"""Signing out, which on a shared phone must work with no network too."""

from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse

from webapp.annotation.desks import give_back_all
from webapp.config.middleware import Handler

_SIGNED_OUT = "signed_out"  # device.js sets it, since no script can remove the session's cookie


def end_session(request: HttpRequest) -> None:
    give_back_all(request)
    logout(request)


def finish_signing_out(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if _SIGNED_OUT not in request.COOKIES:
            return get_response(request)
        end_session(request)
        response = get_response(request)
        response.delete_cookie(_SIGNED_OUT)
        return response

    return middleware
