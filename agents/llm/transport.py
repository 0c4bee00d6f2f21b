"""The one HTTP exit for model calls: an httpx transport on aiohttp, which stays cheap at thousands of streams."""

import asyncio
import ipaddress
import urllib.request
from collections.abc import AsyncIterator

import aiohttp
import httpx
import yarl

CONNECT_TIMEOUT = 30
KEEP_ALIVE = 30
MOST_BYTES = 64 * 2**20  # of one response; a reply of 128,000 tokens takes about 40 MB as events
HANDSHAKE_GAP = 0.004  # a TLS handshake takes about 2 ms of the loop, and a thousand at once would stall it
GATHER_PER_STREAM, SHORTEST_GATHER, LONGEST_GATHER = 0.0005, 0.02, 0.5  # seconds


class Transport(httpx.AsyncBaseTransport):
    """An uncapped pool for each server, reached through the proxy that the environment names for it."""

    def __init__(self) -> None:
        self.pools: dict[yarl.URL, aiohttp.ClientSession] = {}
        self.streams = 0  # responses that are open
        self.next_handshake = 0.0

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = yarl.URL(str(request.url), encoded=True)
        if (origin := url.origin()) not in self.pools:
            self.pools[origin] = self.pool_for(origin)
        response = await self.pools[origin].request(
            request.method, url, headers=request.headers.multi_items(), data=request.read(), allow_redirects=False
        )
        return httpx.Response(response.status, headers=response.raw_headers, stream=ResponseStream(self, response))

    def pool_for(self, origin: yarl.URL) -> aiohttp.ClientSession:
        proxy, traces = proxy_for(origin), []
        secure = origin.scheme == "https" or (proxy is not None and proxy.scheme == "https")
        context = httpx.create_ssl_context(verify=secure)  # loading the authorities takes a while
        if secure:
            traces.append(aiohttp.TraceConfig())
            traces[0].on_connection_create_start.append(self.pace_handshake)
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE, ssl=context),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_TIMEOUT),
            auto_decompress=False,
            trace_configs=traces,
            proxy=proxy,
        )

    async def pace_handshake(self, *_: object) -> None:
        now = asyncio.get_running_loop().time()
        turn = max(now, self.next_handshake)
        self.next_handshake = turn + HANDSHAKE_GAP
        await asyncio.sleep(turn - now)

    async def aclose(self) -> None:
        for pool in self.pools.values():
            await pool.close()


class ResponseStream(httpx.AsyncByteStream):
    def __init__(self, transport: Transport, response: aiohttp.ClientResponse) -> None:
        self.transport, self.response, self.body = transport, response, response.content
        self.gathered: asyncio.Future[None] | None = None
        self.body.on_eof(self.wake)
        transport.streams += 1

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self.body.readany():
                yield chunk
        except aiohttp.ClientError:
            # What was gathered may be the rest of the reply, but aiohttp has no public way to read it after a break.
            if unread := self.body._read_nowait(-1):
                yield unread
            raise

    async def gather(self) -> None:
        """Let chunks pile up, for longer the more streams are open, but not past the end of the response.

        Waking a reader costs several times what parsing its chunk does.
        """
        seconds = min(self.transport.streams * GATHER_PER_STREAM, LONGEST_GATHER)
        if seconds >= SHORTEST_GATHER and not self.body.is_eof():
            loop = asyncio.get_running_loop()
            self.gathered, timer = loop.create_future(), loop.call_later(seconds, self.wake)
            try:
                await self.gathered
            finally:
                timer.cancel()

    def wake(self) -> None:
        if self.gathered and not self.gathered.done():
            self.gathered.set_result(None)

    async def aclose(self) -> None:
        self.transport.streams -= 1
        self.response.release()


async def whole_body(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MOST_BYTES:
            break
    return bytes(body)


def proxy_for(url: yarl.URL) -> yarl.URL | None:
    if _is_loopback(url.host or "") or urllib.request.proxy_bypass(url.host_port_subcomponent or ""):
        return None
    proxies = urllib.request.getproxies()
    if not (address := proxies.get(url.scheme) or proxies.get("all")):
        return None
    if "://" not in address:
        address = f"http://{address}"
    if not address.startswith(("http://", "https://")):
        raise httpx.UnsupportedProtocol("only HTTP proxies are supported; set HTTPS_PROXY to one")
    return yarl.URL(address)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
