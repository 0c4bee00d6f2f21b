"""Daphne, serving Hydra from a thread of this process."""

import asyncio
import socket
import threading
from functools import partial
from io import BytesIO
from typing import IO, Any

from daphne import http_protocol
from daphne.server import Server, twisted_loop

from agents.errors import Refusal

PIECE_BYTES = 1 << 20


class Request(http_protocol.WebRequest):  # type: ignore[misc]
    """Leaves a large body in Twisted's temporary file. Daphne would load it whole, with the server's loop stalled."""

    content: IO[bytes]
    on_disk: IO[bytes] | None = None

    def process(self) -> Any:
        if not isinstance(self.content, BytesIO):
            self.on_disk, self.content = self.content, BytesIO()
        return super().process()


# Django parses forms. Twisted would do so first, in twelve times an upload's size of memory.
http_protocol.WebRequest = partial(Request, parsePOSTFormSubmission=False)


class Daphne(Server):  # type: ignore[misc]
    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        return super().create_application(protocol, scope | {"on_disk": getattr(protocol, "on_disk", None)})


async def with_body_from_disk(application: Any, scope: dict[str, Any], receive: Any, send: Any) -> None:
    body = scope.pop("on_disk") or BytesIO()

    async def receive_in_pieces() -> Any:
        if piece := body.read(PIECE_BYTES):
            await asyncio.sleep(0)
            return {"type": "http.request", "body": piece, "more_body": True}
        return await receive()  # Daphne's own message ends the body

    with body:
        await application(scope, receive_in_pieces, send)


class Dashboard:
    """Takes its port at once, so that a clash is told before anything else starts. Early browsers wait for `start`."""

    def __init__(self, host: str, port: int) -> None:
        try:
            self.listener = socket.create_server((host, port), backlog=1024)
        except (OSError, OverflowError) as error:
            reason = str(getattr(error, "strerror", error)).partition(" (")[0].rstrip(".")
            raise Refusal(f"Hydra cannot listen on {host}:{port}: {reason}. Choose another with --port.") from error
        self.listener.setblocking(False)
        self.url = f"http://{host}:{self.listener.getsockname()[1]}"

    def start(self) -> None:
        from hydra_site.asgi import application

        endpoints = [f"fd:fileno={self.listener.detach()}"]
        self.server = Daphne(partial(with_body_from_disk, application), endpoints, signal_handlers=False)
        threading.Thread(target=self.server.run, name="daphne", daemon=True).start()

    def stop(self) -> None:
        twisted_loop.call_soon_threadsafe(self.server.stop)
