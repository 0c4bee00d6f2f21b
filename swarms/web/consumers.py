"""The dashboard's sockets. They only send, and keep checking that their person may still look."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

import msgspec
from channels.generic.websocket import AsyncWebsocketConsumer
from django.core.exceptions import PermissionDenied

from swarms.models import Run
from swarms.web.feeds import Encoded, Feed, MissionFeed, RunFeed, SiteFeed, stored_events
from swarms.web.viewers import viewer_now

REFUSED, BROKEN = 4403, 4500  # close codes: the browser comes back after any but the first
TRUST_SECONDS = 1  # how long one check of access lasts, for text that comes many times a second
CHECK_SECONDS = 5  # between the checks that go on whatever is sent
MOST_BATCHES = 400  # a second, to all of one feed's sockets together
FARTHEST_BEHIND = 2000  # events; beyond this, a new snapshot is cheaper than catching up


class Follower(AsyncWebsocketConsumer):
    """Sends a feed's news in batches."""

    channel_layer_alias = ""  # the feed listens for all its sockets, so none needs a channel of its own
    gap_seconds = 0.03  # between batches
    task: asyncio.Task[None] | None = None
    checked = 0.0

    async def open_feed(self) -> Feed:
        """Raises PermissionDenied unless the person may follow it."""
        raise NotImplementedError

    async def deliver(self, news: list[Any]) -> None:
        """Called once with no news as soon as the feed is joined."""
        raise NotImplementedError

    async def check(self) -> None:
        """Raises PermissionDenied once the person may follow it no longer."""
        await self.visible(())

    async def connect(self) -> None:
        try:
            feed = await self.open_feed()
        except PermissionDenied:
            await self.close(REFUSED)
        else:
            await self.accept()
            self.task = asyncio.create_task(self._follow(feed))

    async def disconnect(self, code: int) -> None:
        if self.task:
            self.task.cancel()
            await asyncio.wait([self.task])

    async def send_json(self, **content: object) -> None:
        await self.send(msgspec.json.encode(content).decode())

    async def visible(self, mission_ids: Collection[str]) -> dict[str, int]:
        """Those of the missions that the person may see now, each with its last event's number."""
        session_key = self.scope["session"].session_key or ""  # the scope's own user is as at the handshake
        if not (viewer := await viewer_now(session_key, mission_ids)):
            raise PermissionDenied
        self.checked = time.monotonic()
        return {pk: last for pk, last in viewer.missions.items() if pk in mission_ids}

    async def _follow(self, feed: Feed) -> None:
        queue: asyncio.Queue[Any] = asyncio.Queue()
        try:
            with feed.followed(queue) as shared:
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._keep_checking())
                    await self.deliver([])
                    while True:
                        await self.deliver([await queue.get(), *(queue.get_nowait() for _ in range(queue.qsize()))])
                        await asyncio.sleep(max(self.gap_seconds, len(shared.followers) / MOST_BATCHES))
        except* PermissionDenied:
            await self.close(REFUSED)
        except* Exception:
            await self.close(BROKEN)
            raise

    async def _keep_checking(self) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS - time.time() % CHECK_SECONDS)  # all sockets at once
            await self.check()


class SiteSocket(Follower):
    gap_seconds = 0.25

    async def open_feed(self) -> Feed:
        await self.check()
        return SiteFeed()

    async def deliver(self, news: list[str]) -> None:
        if not news:  # whatever changed between the page and its socket
            await self.send_json(missions=[])
        elif changed := await self.visible(set(news)):
            await self.send_json(missions=list(changed))


class MissionFollower(Follower):
    last_event = 0

    @property
    def route(self) -> dict[str, str]:
        return dict(self.scope["url_route"]["kwargs"])

    async def check(self) -> None:
        if not (found := await self.visible([self.route["mission_id"]])):
            raise PermissionDenied
        (self.last_event,) = found.values()


class MissionSocket(MissionFollower):
    """Sends each event after the number `?after=`, once and in order."""

    async def open_feed(self) -> Feed:
        await self.check()
        self.sent = self.last_event
        with suppress(KeyError, ValueError):
            self.sent = min(max(int(parse_qs(self.scope["query_string"])[b"after"][0]), 0), self.last_event)
        return MissionFeed(self.route["mission_id"], self.last_event)

    async def deliver(self, news: list[Encoded]) -> None:
        if self.last_event - self.sent > FARTHEST_BEHIND:
            self.sent = self.last_event
            await self.send_json(events=[], behind=True)
        fresh = [event for event in news if event.number > self.sent]
        if not news or (fresh and fresh[-1].number != self.sent + len(fresh)):
            goal = fresh[-1].number if fresh else float("inf")
            while self.sent < goal and (stored := await stored_events(self.route["mission_id"], self.sent)):
                await self._send(stored)
        elif fresh:
            await self._send(fresh)

    async def _send(self, events: list[Encoded]) -> None:
        if any(event.kind not in ("progress", "step") for event in events):  # those two hold only counts
            await self.check()
        self.sent = events[-1].number
        await self.send_json(events=[event.json for event in events])


class RunSocket(MissionFollower):
    """Sends the whole reply so far each time, so text that a retry discards disappears."""

    async def open_feed(self) -> Feed:
        await self.check()
        if not await Run.objects.filter(pk=self.route["run_id"], mission_id=self.route["mission_id"]).aexists():
            raise PermissionDenied
        return RunFeed(self.route["run_id"])

    async def deliver(self, news: list[dict[str, object]]) -> None:
        if news:
            if time.monotonic() - self.checked > TRUST_SECONDS:
                await self.check()
            await self.send_json(**news[-1])
