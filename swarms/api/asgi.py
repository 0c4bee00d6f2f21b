"""The two kinds of HTTP request that Django's own handling does not suit."""

import re
from importlib import import_module
from typing import Any

import msgspec
from asgiref.sync import ThreadSensitiveContext, sync_to_async
from channels.db import database_sync_to_async
from django.core.handlers.asgi import ASGIHandler

from hydra_site.sockets import is_same_origin
from swarms.api.tokens import UNRECOGNISED, recognise

EVENT_STREAM = re.compile(r"/api/missions/\w+/events/stream")


class Http:
    def __init__(self, pages: ASGIHandler) -> None:
        self.pages = pages

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["path"] in ("/mcp", "/mcp/"):
            async with ThreadSensitiveContext():
                await _serve_mcp(scope, receive, send)
        elif scope["method"] == "GET" and EVENT_STREAM.fullmatch(scope["path"]):
            # Called the usual way, Django keeps a thread for each request until its response ends.
            await self.pages.handle(scope, receive, send)
        else:
            await self.pages(scope, receive, send)


async def _serve_mcp(scope: Any, receive: Any, send: Any) -> None:
    headers = {name: value.decode("latin1") for name, value in scope["headers"]}
    if b"origin" in headers and not is_same_origin(headers[b"origin"], headers.get(b"host", "")):
        await _refuse(send, 403, "Pages of other sites may not call Hydra. Use an MCP client outside the browser.")
    elif token := await database_sync_to_async(recognise)(headers.get(b"authorization", "")):
        module = await sync_to_async(import_module)("swarms.api.mcp.server")  # the SDK takes a second to load
        module.tools.CALLER.set(token.user)
        await module.server().answer(scope, receive, send)
    else:
        await _refuse(send, 401, UNRECOGNISED)


async def _refuse(send: Any, status: int, message: str) -> None:
    headers = [(b"content-type", b"application/json"), (b"www-authenticate", b"Bearer")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": msgspec.json.encode({"error": message})})
