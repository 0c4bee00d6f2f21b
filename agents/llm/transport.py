"""The one HTTP exit for model calls: httpx on aiohttp's connections, which stay cheap at thousands of streams."""

import asyncio
import ipaddress
import urllib.request

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

CONNECT_TIMEOUT = 30
KEEP_ALIVE = 30
MOST_BYTES = 64 * 2**20  # of one response; a reply of 128,000 tokens takes about 40 MB as events
HANDSHAKE_GAP = 0.004  # a TLS handshake takes about 2 ms of the loop, and a thousand at once would stall it


class Http(httpx.AsyncClient):
    def __init__(self) -> None:
        super().__init__(transport=Routes(), trust_env=False, timeout=httpx.Timeout(None, connect=CONNECT_TIMEOUT))
        self._cookies = NoCookies()


class NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """Model APIs need none, and looking for them is a large part of a call's cost."""


class Routes(httpx.AsyncBaseTransport):
    """An uncapped pool for each server, reached through the proxy that the environment names for it."""

    def __init__(self) -> None:
        self.pools: dict[tuple[str, str, int | None], AiohttpTransport] = {}
        self.next_handshake = 0.0

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        origin = url.scheme, url.host, url.port
        if origin not in self.pools:
            self.pools[origin] = self.pool_for(url)
        return await self.pools[origin].handle_async_request(request)

    def pool_for(self, url: httpx.URL) -> AiohttpTransport:
        proxy, traces = proxy_for(url), []
        secure = url.scheme == "https" or (proxy is not None and proxy.url.scheme == "https")
        context = httpx.create_ssl_context(verify=secure)  # loading the authorities takes a while
        if secure:
            traces.append(aiohttp.TraceConfig())
            traces[0].on_connection_create_start.append(self.pace_handshake)
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE, ssl=context)
        session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar(), trace_configs=traces)
        return AiohttpTransport(verify=context, proxy=proxy, client=session)

    async def pace_handshake(self, *_: object) -> None:
        now = asyncio.get_running_loop().time()
        turn = max(now, self.next_handshake)
        self.next_handshake = turn + HANDSHAKE_GAP
        await asyncio.sleep(turn - now)

    async def aclose(self) -> None:
        for pool in self.pools.values():
            await pool.aclose()


async def whole_body(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MOST_BYTES:
            break
    return bytes(body)


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    if _is_loopback(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    proxies = urllib.request.getproxies()
    if not (address := proxies.get(url.scheme) or proxies.get("all")):
        return None
    if "://" not in address:
        address = f"http://{address}"
    if not address.startswith(("http://", "https://")):
        raise httpx.UnsupportedProtocol("only HTTP proxies are supported; set HTTPS_PROXY to one")
    return httpx.Proxy(address)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
