"""Where sockets get their news. All the sockets of a process that follow one thing share one feed.

The database is the truth, and each feed polls it. Channels only brings the same news sooner.
"""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Self

import msgspec
from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.db.models import Q
from django.utils import timezone

from swarms.models import Event, Job, Mission, Watch

log = logging.getLogger(__name__)

Message = dict[str, Any]

RETRY_SECONDS = 2
REJOIN_SECONDS = 3600  # the in-memory layer forgets a group's members after a day
BUSY_POLL_SECONDS, QUIET_POLL_SECONDS = 0.1, 0.25
BUSY_SECONDS = 10  # after a mission's last event
SILENCE_SECONDS = 0.5  # on Channels, before the database is asked
EVENTS_PER_READ = 200
WATCH_SECONDS = 5

_feeds: dict[str, Any] = {}


class Feed:
    """Passes what it hears, or finds by polling, to each follower's queue."""

    poll_seconds = 1.0

    def __init__(self, group: str) -> None:
        self.group = group
        self.followers: list[asyncio.Queue[Any]] = []
        self.tasks: list[asyncio.Task[None]] = []

    def hear(self, message: Message) -> None:
        raise NotImplementedError

    async def poll(self) -> None:
        raise NotImplementedError

    def tell(self, news: object) -> None:
        for queue in self.followers:
            queue.put_nowait(news)

    @contextmanager
    def followed(self, queue: asyncio.Queue[Any]) -> Iterator[Self]:
        """Join the process's feed for this group, or become it."""
        feed = _feeds.setdefault(self.group, self)
        feed.tasks = feed.tasks or [asyncio.create_task(feed._keep_on(work)) for work in (feed._listen, feed._poll)]
        feed.followers.append(queue)
        try:
            yield feed
        finally:
            feed.followers.remove(queue)
            if not feed.followers:
                for task in _feeds.pop(self.group).tasks:
                    task.cancel()

    async def _keep_on(self, work: Any) -> None:
        while True:
            try:
                await work()
            except Exception as error:  # Redis or the database is away; what is missed is found afterwards
                log.warning("The feed of %s failed, and will try again: %s", self.group, error)
                await asyncio.sleep(RETRY_SECONDS)

    async def _poll(self) -> None:
        await self.poll()
        await asyncio.sleep(self.poll_seconds)

    async def _listen(self) -> None:
        layer: Any = get_channel_layer()
        channel = await layer.new_channel()
        await layer.group_add(self.group, channel)
        try:
            rejoin = time.monotonic() + REJOIN_SECONDS
            while time.monotonic() < rejoin:
                self.hear(await layer.receive(channel))
        finally:
            await layer.group_discard(self.group, channel)


class Encoded(msgspec.Struct):
    """An event, encoded once for all the sockets that send it."""

    number: int
    kind: str
    json: msgspec.Raw

    @classmethod
    def of(cls, event: Message) -> Self:
        return cls(event["number"], event["kind"], msgspec.Raw(msgspec.json.encode(event)))


@database_sync_to_async
def stored_events(mission_id: str, after: int) -> list[Encoded]:
    events = Event.objects.filter(mission_id=mission_id, number__gt=after)[:EVENTS_PER_READ]
    return [Encoded.of(event.as_message()) for event in events]


class MissionFeed(Feed):
    """Tells each event that is newer than all before it. There may be gaps between them."""

    def __init__(self, mission_id: str, latest: int) -> None:
        super().__init__(f"mission.{mission_id}")
        self.mission_id = mission_id
        self.latest = latest
        self.heard = self.stirred = 0.0  # when Channels last brought an event, and when anything did

    def hear(self, message: Message) -> None:
        self.heard = time.monotonic()
        self._offer(Encoded.of(message["event"]))

    async def poll(self) -> None:
        if time.monotonic() - self.heard > SILENCE_SECONDS:
            for event in await stored_events(self.mission_id, self.latest):
                self._offer(event)
        self.poll_seconds = BUSY_POLL_SECONDS if time.monotonic() - self.stirred < BUSY_SECONDS else QUIET_POLL_SECONDS

    def _offer(self, event: Encoded) -> None:
        if event.number > self.latest:
            self.latest, self.stirred = event.number, time.monotonic()
            self.tell(event)


class SiteFeed(Feed):
    """Tells the id of each mission whose status changes, or that begins or ceases to wait on a person."""

    def __init__(self) -> None:
        super().__init__("missions")
        self.states: set[tuple[str, object]] | None = None

    def hear(self, message: Message) -> None:
        self.tell(message["mission"])

    async def poll(self) -> None:
        states = await self._states()
        if self.states is not None:
            for mission_id in {mission_id for mission_id, _ in states ^ self.states}:
                self.tell(mission_id)
        self.states = states

    @database_sync_to_async
    def _states(self) -> set[tuple[str, object]]:
        # New missions are included whatever their status, because one can begin and end between two polls.
        recent = Q(status__in=Mission.LIVE) | Q(created__gt=timezone.now() - timedelta(minutes=1))
        waiting = Job.objects.asking().values_list("mission_id", "pk")
        return {*Mission.objects.filter(recent).order_by().values_list("pk", "status"), *waiting}


class RunFeed(Feed):
    """Tells a run's reply so far, and keeps asking its worker to stream it."""

    poll_seconds = WATCH_SECONDS / 2

    def __init__(self, run_id: str) -> None:
        super().__init__(f"run.{run_id}")
        self.run_id = run_id

    def hear(self, message: Message) -> None:
        self.tell({"text": message["text"], "steps": message["steps"]})

    async def poll(self) -> None:
        await self._renew()

    @database_sync_to_async
    def _renew(self) -> None:
        Watch.objects.filter(until__lt=time.time()).delete()
        Watch.objects.update_or_create(run_id=self.run_id, defaults={"until": time.time() + WATCH_SECONDS})
