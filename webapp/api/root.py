"""The API as a whole: its routers, its description, and one shape for every refusal."""

import json
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer
from ninja.throttling import AuthRateThrottle

from ml_core.data.tables import cell_text
from ml_core.errors import InputError
from webapp.api import annotations, exports, imports, items, jobs, predictions, projects
from webapp.api.models import Token
from webapp.api.requests import MAX_PAGE, in_our_terms, token_of
from webapp.learning.trials import MAX_TEXTS

REQUESTS_A_MINUTE = 3000
_PROBLEMS_NAMED = 10
_DESCRIPTION = f"""Make a token at [/tokens/](/tokens/). It can do what its owner can.

| limit | |
|---|---|
| requests with one token | {REQUESTS_A_MINUTE:,} a minute |
| a JSON body; a file | {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 10**6} MB; \
{settings.MAX_UPLOAD_BYTES // 10**6:,} MB |
| items, annotations and texts in one post | {items.MAX_ITEMS:,}, \
{annotations.MAX_ANNOTATIONS} and {MAX_TEXTS} |
| rows in a page | {MAX_PAGE:,} |
"""


class BearerToken(HttpBearer):
    """The middleware has checked it. This puts it in the description, and before the throttle."""

    def authenticate(self, request: HttpRequest, token: str) -> Token:
        return token_of(request)


class _Parser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        """A gateway may cut a message in the middle of an emoji, and it must still come in."""
        return json.loads(cell_text(json.dumps(json.loads(request.body), ensure_ascii=False)))


api = NinjaAPI(
    title="Dragoman",
    version="1",
    description=_DESCRIPTION,
    urls_namespace="api",
    auth=BearerToken(),
    throttle=AuthRateThrottle(f"{REQUESTS_A_MINUTE}/m"),
    parser=_Parser(),
    docs_url=None,
    docs_decorator=login_not_required,  # for the description
)
for module in projects, items, imports, annotations, predictions, jobs, exports:
    api.add_router("", module.router)


def _refusal(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Exception) -> HttpResponse:
    return _refusal(request, 404, "There is no such thing, or it is not yours to see.")


@api.exception_handler(InputError)
def _bad_input(request: HttpRequest, error: Exception) -> HttpResponse:
    return _refusal(request, 422, in_our_terms(str(error)))


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = []
    for problem in error.errors[:_PROBLEMS_NAMED]:
        origin, *place = problem["loc"]
        place = place[1:] if origin == "body" else place  # which begins with an argument's name
        problems.append(f"{'.'.join(map(str, place)) or origin}: {problem['msg']}.")
    return _refusal(request, 422, " ".join(problems))
