"""Giving a job's agents the web, within what their mission may reach."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from yarl import URL

from agents.errors import Refusal
from agents.internet.models import listed_networks, search_service
from agents.internet.pacing import queueing
from agents.internet.tools import Web, fetch_url, web_search
from swarms.engine.claim import Claim
from swarms.engine.transactions import in_database
from swarms.models import Worker
from swarms.reach import grants
from swarms.reach.option import allows_any_site

if TYPE_CHECKING:
    from agents.internet.browser import Browser, WebPage
    from agents.internet.search import Hit
    from swarms.engine.assembly import Setup


@dataclass
class Visit:
    """A mission's browser in this worker. It closes when the last job that used it ends."""

    browser: "Browser"
    claims: set[Claim] = field(default_factory=set)


_visits: dict[str, Visit] = {}
_closing: set[asyncio.Task[None]] = set()


def offer_web(setup: "Setup") -> None:
    if setup.tools.keys() & {fetch_url.name, web_search.name}:
        claim = setup.resources[Claim]
        assert isinstance(claim, Claim)
        setup.resources[Web] = MissionWeb(claim, web_search.name in setup.tools)


class MissionWeb(Web):
    def __init__(self, claim: Claim, wants_search: bool) -> None:
        self._claim = claim
        self._service = search_service() if wants_search else None
        self.can_search = self._service is not None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()

    async def permitted(self, urls: Collection[URL]) -> set[URL]:
        if not urls or allows_any_site(self._claim.mission.options):
            return set(urls)
        return await in_database(grants.granted, self._claim.mission, urls)

    async def open(self, url: URL, waits: list[float]) -> "WebPage":
        with queueing(waits):
            async with self._starting:
                self._browser = self._browser or await self._start()
        return await self._browser.open(url, self._permits, waits)

    async def search(self, query: str, waits: list[float]) -> "list[Hit]":
        from agents.internet.search import search

        if self._service is None:
            raise Refusal("No search service is set up.")
        hits = await search(self._service, query, waits, await in_database(Worker.objects.alive().count) or 1)
        await self._claim.transact(partial(grants.store_pages, [hit.url for hit in hits]))
        return hits

    async def _permits(self, url: URL) -> bool:
        return bool(await self.permitted([url]))

    async def _start(self) -> "Browser":
        from agents.internet.browser import Browser

        claim, mission = self._claim, self._claim.mission
        if not allows_any_site(mission.options) and (found := await in_database(grants.survey, mission)):
            await claim.transact(partial(grants.store_survey, found))
        networks = await in_database(listed_networks)
        if mission.pk not in _visits:
            _visits[mission.pk] = Visit(Browser(networks))
        _visits[mission.pk].claims.add(claim)
        claim.engine.working[claim].add_done_callback(lambda job: _leave(claim))
        return _visits[mission.pk].browser


def _leave(claim: Claim) -> None:
    visit = _visits[claim.mission.pk]
    visit.claims.remove(claim)
    if not visit.claims:
        del _visits[claim.mission.pk]
        _closing.add(task := asyncio.create_task(visit.browser.aclose()))
        task.add_done_callback(_closing.discard)
