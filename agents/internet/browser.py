"""From an address to a page's text: permission at every hop, robots.txt, and a cache."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Generic, TypeVar

from protego import Protego
from yarl import URL

from agents.documents.download import WebPage as WebPage
from agents.documents.download import read_download
from agents.documents.files import MB, explained
from agents.documents.sharing import Recent, UnderWay
from agents.errors import Refusal
from agents.internet import pacing
from agents.internet.addresses import Network
from agents.internet.client import ROBOT, Client, Response
from agents.internet.pacing import pace_of, queueing
from agents.internet.sites import site_of, web_url

T = TypeVar("T")
Permit = Callable[[URL], Awaitable[bool]]

MAX_REDIRECTS = 8
REDIRECTS = (301, 302, 303, 307, 308)
BLOCKED = (401, 402, 403, 407, 429, 451)
ROBOTS_BYTES = 500 * 1024  # as much as RFC 9309 asks a robot to read
LONGEST_CRAWL_DELAY = 10
NOT_NAMED = "this mission may read only the sites that a person named and the pages that a search returned."


class Shared(Generic[T]):
    """Values that are loaded once however many ask, and kept within a bound on memory. A failure is not kept."""

    def __init__(self, max_bytes: int) -> None:
        self._kept, self.loading = Recent[T](max_bytes), UnderWay[T]()

    async def get(self, url: URL, load: Callable[[], Awaitable[tuple[T, int]]], waits: list[float]) -> T:
        if (kept := self._kept.get(url)) is not None:
            return kept
        with queueing(waits) if url in self.loading else nullcontext():
            return await self.loading.join(url, partial(self._load, url, load))

    async def _load(self, url: URL, load: Callable[[], Awaitable[tuple[T, int]]]) -> T:
        value, size = await load()
        self._kept.put(url, value, size)
        return value


class Browser:
    """One mission's, so that what is cached was permitted to whoever asks for it."""

    def __init__(self, networks: Sequence[Network]) -> None:
        self._client = Client(networks)
        self._pages = Shared[WebPage](64 * MB)
        self._robots = Shared[Protego](16 * MB)

    async def aclose(self) -> None:
        self._pages.loading.cancel()
        self._robots.loading.cancel()
        await self._client.aclose()

    async def open(self, url: URL, permit: Permit, waits: list[float]) -> WebPage:
        if not await permit(url):
            raise Refusal(f"Cannot read {url}: {NOT_NAMED}")
        return await self._pages.get(url, partial(self._load, url, permit, waits), waits)

    async def _load(self, asked: URL, permit: Permit, waits: list[float]) -> tuple[WebPage, int]:
        with explained(str(asked)):
            url, response = await _follow(asked, permit, partial(self._get_politely, permit=permit, waits=waits))
            if response.status in REDIRECTS:
                raise Refusal(f"it redirects to {url}, and {NOT_NAMED}")
            if not response.ok:
                why = "the site blocked the request" if response.status in BLOCKED else "the site gave no page"
                raise Refusal(f"{why} (HTTP {response.status}).")
            with queueing(waits):  # for the most part behind other agents' pages
                page = await read_download(response.body, response.headers.get("Content-Type", ""), str(url))
        return page, page.memory

    async def _get_politely(self, url: URL, permit: Permit, waits: list[float]) -> Response:
        robots = url.with_path("/robots.txt")
        rules = await self._robots.get(robots, partial(self._load_rules, robots, permit, waits), waits)
        if not rules.can_fetch(str(url), ROBOT):
            raise Refusal("the site's robots.txt asks robots not to read it.")
        return await self._get(url, waits, min(rules.crawl_delay(ROBOT) or 0, LONGEST_CRAWL_DELAY))

    async def _load_rules(self, robots: URL, permit: Permit, waits: list[float]) -> tuple[Protego, int]:
        _, response = await _follow(robots, permit, partial(self._get, waits=waits))
        if response.status >= 500:
            raise Refusal(f"the site is failing (HTTP {response.status} for its robots.txt).")
        written = response.body[:ROBOTS_BYTES].decode("utf-8-sig", "replace")
        return await asyncio.to_thread(Protego.parse, written), 10 * len(written) + 1000

    async def _get(self, url: URL, waits: list[float], delay: float = 0) -> Response:
        return await self._client.get(url, pace_of(site_of(url)), max(delay, pacing.SPACING_SECONDS), waits)


async def _follow(url: URL, permit: Permit, get: Callable[[URL], Awaitable[Response]]) -> tuple[URL, Response]:
    """The last address and answer. That is still a redirect if it leads where the mission may not go."""
    for _ in range(MAX_REDIRECTS + 1):
        response = await get(url)
        if response.status not in REDIRECTS:
            return url, response
        try:
            before, url = url, web_url(str(url.join(URL(response.headers["Location"]))))
        except (KeyError, ValueError, Refusal):
            raise Refusal("it redirects to something other than a plain http or https address.") from None
        if site_of(url) != site_of(before) and not await permit(url):
            return url, response
    raise Refusal(f"it redirects more than {MAX_REDIRECTS} times.")
