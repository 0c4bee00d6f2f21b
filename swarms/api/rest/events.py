import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from django.http import HttpRequest, StreamingHttpResponse
from ninja import Router
from ninja.params.functions import Header

from swarms.api import orders, shapes, state
from swarms.api.rest.base import caller
from swarms.api.tokens import recognise
from swarms.models import Mission
from swarms.web.feeds import EVENTS_PER_READ, MissionFeed, stored_events

IDLE_SECONDS = 5
GAP_SECONDS = 0.1  # between batches
LAST_SEEN = Header(0, alias="Last-Event-ID")
STREAM = {"description": "Server-sent events", "content": {"text/event-stream": {}}}

router = Router(tags=["Following"])


@router.get("/missions/{mission_id}/events", response=list[shapes.Event])
def list_events(request: HttpRequest, mission_id: str, after: orders.Count = 0) -> Any:
    """The next 200 events after the given number. Numbers start at 1 and have no gaps."""
    return state.visible(caller(request), mission_id).events.filter(number__gt=after)[:EVENTS_PER_READ]


@router.get("/missions/{mission_id}/events/stream", openapi_extra={"responses": {200: STREAM}})
def stream_events(
    request: HttpRequest,
    mission_id: str,
    after: orders.Count = 0,
    last_seen: orders.Count = LAST_SEEN,
) -> StreamingHttpResponse:
    """The same as server-sent events, until the mission ends."""
    mission = state.visible(caller(request), mission_id)
    return StreamingHttpResponse(
        _stream(request.headers["Authorization"], mission.pk, mission.last_event, max(after, last_seen)),
        content_type="text/event-stream",
        headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"},
    )


async def _stream(authorization: str, mission_id: str, latest: int, sent: int) -> AsyncIterator[bytes]:
    """The feed only says when to look. What is sent comes from the database, so none is missed or repeated."""
    news: asyncio.Queue[object] = asyncio.Queue()
    with MissionFeed(mission_id, latest).followed(news):
        while True:
            events = await stored_events(mission_id, sent)  # before the check, so that none is newer than it
            if not (progress := await _progress(authorization, mission_id)):
                return
            last_event, status = progress
            if events:
                sent = events[-1].number
                yield b"".join(
                    b"id: %d\nevent: %b\ndata: %b\n\n" % (event.number, event.kind.encode(), event.json)
                    for event in events
                )
            elif status not in Mission.LIVE and sent >= last_event:
                return
            else:
                yield b": waiting\n\n"  # so that proxies keep the connection
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.get(), IDLE_SECONDS)
                await asyncio.sleep(GAP_SECONDS)
            while not news.empty():
                news.get_nowait()


@database_sync_to_async
def _progress(authorization: str, mission_id: str) -> tuple[int, str] | None:
    """None once the token, or the share, is revoked."""
    if not (token := recognise(authorization)):
        return None
    return state.visible_missions(token.user).filter(pk=mission_id).values_list("last_event", "status").first()
