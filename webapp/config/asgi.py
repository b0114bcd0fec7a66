"""The ASGI application: pages and WebSockets on one port. Django must be set up first."""

from typing import Any, cast

from a2wsgi import WSGIMiddleware
from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.wsgi import WSGIHandler
from django.urls import path

from webapp.learning.consumers import ProjectConsumer

_THREADS = 8
socket_routes = [path("projects/<int:project_id>/live/", ProjectConsumer.as_asgi(), name="live")]

application = ProtocolTypeRouter(
    {
        # Django's own ASGI handler costs twice the CPU, and opens a connection per request.
        "http": WSGIMiddleware(cast(Any, WSGIHandler()), workers=_THREADS),
        "websocket": AuthMiddlewareStack(URLRouter(socket_routes)),
    }
)
