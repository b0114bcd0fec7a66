"""The API's door. A cookie never opens it, so no other site can forge a request."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

from webapp.api import tokens
from webapp.config.middleware import Handler

PREFIX = "/api/"
_DESCRIPTION, _REFERENCE = f"{PREFIX}openapi.json", f"{PREFIX}docs"


def require_token(get_response: Handler) -> Handler:
    """Answer before routing, so that a stranger gets 401 whatever the path or the method."""

    def middleware(request: HttpRequest) -> HttpResponse:
        path = request.path_info
        is_open = path == _DESCRIPTION or (path == _REFERENCE and request.user.is_authenticated)
        if not f"{path}/".startswith(PREFIX) or is_open:
            return get_response(request)
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        token = tokens.with_secret(secret.strip()) if scheme.lower() == "bearer" else None
        if not token:
            advice = "Send Authorization: Bearer TOKEN. Sign in and open /tokens/ to make one."
            return JsonResponse(
                {"detail": advice}, status=401, headers={"WWW-Authenticate": "Bearer"}
            )
        request.user, request.META["API_TOKEN"] = token.user, token
        size, most = (
            int(request.META.get("CONTENT_LENGTH") or 0),
            settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        )
        if size > most and request.content_type != "multipart/form-data":
            return JsonResponse({"detail": f"Send at most {most:,} bytes of JSON."}, status=413)
        return _as_json(get_response(request))

    return middleware


def _as_json(response: HttpResponse) -> HttpResponse:
    """Django's own refusals are pages."""
    if response.status_code >= 400 and "json" not in response.get("Content-Type", ""):
        response.content = JsonResponse({"detail": f"{response.reason_phrase}."}).content
        response["Content-Type"], response["Content-Length"] = (
            "application/json",
            len(response.content),
        )
    return response
