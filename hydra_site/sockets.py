from typing import Any

from channels.middleware import BaseMiddleware
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http.request import split_domain_port, validate_host


def is_same_origin(origin: str, host: str) -> bool:
    """The port counts too: a page of another program on localhost is sent Hydra's cookies."""
    is_direct = origin == f"http://{host}" and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return origin in settings.CSRF_TRUSTED_ORIGINS or (is_direct and not settings.SECURE_SSL_REDIRECT)


class SocketGuard(BaseMiddleware):
    """Lets in only a signed-in person on one of Hydra's own pages."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> Any:
        headers = {name: value.decode("latin1") for name, value in scope["headers"]}
        if scope["user"].is_authenticated and is_same_origin(headers.get(b"origin", ""), headers.get(b"host", "")):
            return await super().__call__(scope, receive, send)
        return await WebsocketDenier()(scope, receive, send)
