"""Daphne, changed so that neither a large upload nor a large download is held in memory."""

import asyncio
from functools import partial
from io import BytesIO
from typing import IO, Any

from daphne import http_protocol
from daphne.server import Server

PIECE_BYTES = 1 << 20


class Request(http_protocol.WebRequest):  # type: ignore[misc]
    """Leaves a large body in Twisted's temporary file. Daphne would load it whole, with the server's loop stalled."""

    content: IO[bytes]
    on_disk: IO[bytes] | None = None

    def process(self) -> Any:
        if not isinstance(self.content, BytesIO):
            self.on_disk, self.content = self.content, BytesIO()
        return super().process()

    def handle_exception(self, exception: BaseException) -> None:
        """A download that fails midway is broken off. Daphne would leave it hanging."""
        if self.startedWriting:
            self.transport.abortConnection()
        else:
            super().handle_exception(exception)


# Django parses forms. Twisted would do so first, in twelve times an upload's size of memory.
http_protocol.WebRequest = partial(Request, parsePOSTFormSubmission=False)


class Daphne(Server):  # type: ignore[misc]
    def __init__(self, application: Any, endpoints: list[str]) -> None:
        super().__init__(partial(_with_body_from_disk, application), endpoints, signal_handlers=False)

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        return super().create_application(protocol, scope | {"on_disk": getattr(protocol, "on_disk", None)})

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """A download waits for its reader. Daphne would gather the rest of it in memory."""
        if streaming := message.get("more_body") and protocol.channel:
            protocol.transport.bufferSize = PIECE_BYTES
        await super().handle_reply(protocol, message)
        while streaming and protocol.channel and protocol.transport.producerPaused:
            await asyncio.sleep(0.005)


async def _with_body_from_disk(application: Any, scope: dict[str, Any], receive: Any, send: Any) -> None:
    body = scope.pop("on_disk") or BytesIO()

    async def receive_in_pieces() -> Any:
        if piece := body.read(PIECE_BYTES):
            await asyncio.sleep(0)
            return {"type": "http.request", "body": piece, "more_body": True}
        return await receive()  # Daphne's own message ends the body

    with body:
        await application(scope, receive_in_pieces, send)
