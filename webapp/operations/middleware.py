"""Timing each request, and answering the two that machines make."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from webapp.config import sql
from webapp.config.middleware import Handler
from webapp.operations import metrics

logger = logging.getLogger(__name__)


def _plain(words: str, status: int = 200) -> HttpResponse:
    return HttpResponse(f"{words}\n", "text/plain", status)


def _health(request: HttpRequest) -> HttpResponse:
    """A web process is of use with no broker and no worker, so neither is asked."""
    try:
        sql.select("SELECT 1")
    except (DatabaseError, InterfaceError):
        return _plain("The database does not answer.", 503)
    return _plain("ok")


def _metrics(request: HttpRequest) -> HttpResponse:
    token, given = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    if not (token and constant_time_compare(given, f"Bearer {token}")):
        refusal = _plain("Set DRAGOMAN_METRICS_TOKEN, and send Authorization: Bearer TOKEN.", 401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    return HttpResponse(generate_latest(metrics.registry), CONTENT_TYPE_LATEST)


# These come by a container's own address and over plain HTTP, which the site would turn away.
_FOR_MACHINES = {"/healthz": _health, "/metrics": _metrics}


class _QueryCounter:
    count = 0

    def __call__(self, execute: Callable[..., Any], *statement: Any) -> Any:
        self.count += 1
        return execute(*statement)


def observe(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if view := _FOR_MACHINES.get(request.path_info):
            return view(request)
        started, queries = time.monotonic(), _QueryCounter()
        with connection.execute_wrapper(queries):
            response = get_response(request)
        seconds = time.monotonic() - started
        # The route, not the address, which may hold a search or a link's token.
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        metrics.requests.labels(route, f"{response.status_code // 100}xx").observe(seconds)
        facts = {"route": route, "status": response.status_code, "ms": round(1000 * seconds)}
        facts["queries"] = queries.count
        logger.info("A request was answered", extra={"facts": facts})
        return response

    return middleware
