"""The one way out to the web: a GET that is guarded, paced and bounded, and follows no redirect."""

import asyncio
import errno
import socket
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import aiohttp
from aiohttp import ThreadedResolver
from yarl import URL

from agents.documents.files import MB
from agents.errors import Refusal
from agents.internet.addresses import Network, may_connect
from agents.internet.pacing import Pace, queueing
from agents.llm.faults import retry_after

ROBOT = "HydraSwarm"
USER_AGENT = f"{ROBOT}/0.1 (a self-hosted AI agent, reading pages for a person)"
MAX_BYTES = 32 * MB
CONNECT_SECONDS = 10
REQUEST_SECONDS = 45
CONNECTIONS = 64
ATTEMPTS = 3
BUSY = (429, 503)
PRIVATE = "its address is private, and no admin has listed it."


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes  # empty unless it succeeded

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


class Client:
    """It sends no cookie, and takes no proxy or password from the environment."""

    def __init__(self, networks: Sequence[Network]) -> None:
        self._networks = networks
        self._slots = asyncio.Semaphore(CONNECTIONS)  # not the connector's limit, whose queue would count as a timeout
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=ThreadedResolver(), socket_factory=self._socket),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": USER_AGENT},
            timeout=aiohttp.ClientTimeout(total=REQUEST_SECONDS, sock_connect=CONNECT_SECONDS),
        )

    async def aclose(self) -> None:
        await self._session.close()

    def _socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        """This sees the very address that is about to be connected to, however it was spelt or resolved."""
        family, kind, protocol, _, address = address_info
        if not may_connect(address[0], self._networks):
            raise PermissionError(errno.EACCES, PRIVATE)
        return socket.socket(family, kind, protocol)

    async def get(
        self, url: URL, pace: Pace, spacing: float, waits: list[float], headers: Mapping[str, str] | None = None
    ) -> Response:
        for attempt in range(ATTEMPTS):
            async with pace.turn(spacing, waits):
                with queueing(waits):
                    await self._slots.acquire()
                try:
                    response = await self._send(url, headers)
                finally:
                    self._slots.release()
                if response.status not in BUSY:
                    break
                pace.hold(retry_after(response.headers) or 2**attempt)
        return response

    async def _send(self, url: URL, headers: Mapping[str, str] | None) -> Response:
        try:
            async with self._session.get(url, headers=headers, allow_redirects=False) as answer:
                return Response(answer.status, answer.headers, await _body(answer) if answer.status < 300 else b"")
        except TimeoutError:
            raise Refusal("it did not answer in time.") from None
        except aiohttp.ClientConnectorDNSError:
            raise Refusal("no site of that name was found.") from None
        except aiohttp.ClientSSLError:
            raise Refusal("no secure connection could be made: its certificate or TLS is at fault.") from None
        except aiohttp.ClientConnectorError as error:
            raise Refusal(PRIVATE if PRIVATE in str(error.os_error) else "it accepted no connection.") from None
        except ValueError:
            raise Refusal("its host is not written in a usual way.") from None
        except aiohttp.ClientError:
            raise Refusal("its answer broke off, or was malformed.") from None


async def _body(answer: aiohttp.ClientResponse) -> bytes:
    body, declared = bytearray(), answer.content_length or 0
    while max(declared, len(body)) <= MAX_BYTES:
        if not (chunk := await answer.content.readany()):  # unpacked, a little at a time
            return bytes(body)
        body += chunk
    raise Refusal(f"it is larger than the limit of {MAX_BYTES // MB} MB.")
