"""How the server answers the fetches that open pages make by themselves. The pages' side is `refresh.js`."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from django.conf import settings
from django.http import parse_cookie

LONGEST_TURN = 1  # seconds, after which a slow refresh holds up no other
SHORTEST_REST, LONGEST_REST = 0.8, 3  # seconds between two shared answers to a routine refresh
REST_PER_WORK = 8


@dataclass
class Company:
    """The others who wait for the answer that a view is making. See `access.watched_mission`."""

    session_keys: set[str]
    admitted: set[str] | None = None  # those who may have it too, if the view shares at all


@dataclass(eq=False)
class Refresh:
    session_key: str
    answer: list[Any] = field(default_factory=list)  # ASGI messages, sent once it has left the line
    made: asyncio.Event = field(default_factory=asyncio.Event)  # all that is left is for its browser to read


@dataclass
class Line:
    """The refreshes of one address that have no answer yet."""

    is_routine: bool
    waiting: set[Refresh] = field(default_factory=set)
    front: asyncio.Lock = field(default_factory=asyncio.Lock)
    rested: float = 0

    def rest(self, worked: float) -> None:
        seconds = min(max(worked * REST_PER_WORK, SHORTEST_REST), LONGEST_REST)
        self.rested = time.monotonic() + seconds
        asyncio.get_running_loop().call_later(seconds, lambda: self)  # or it would be forgotten once it is empty


class RefreshesInTurn:
    """ASGI middleware: refreshes are answered one at a time.

    So they take at most one thread's share of the process from the engine and from people's clicks. Where the view
    allows, one answer serves all who asked for it before it was begun. None is kept, so none is ever stale.
    """

    def __init__(self, application: Any) -> None:
        self.application, self.turn = application, asyncio.Lock()
        self.lines: WeakValueDictionary[object, Line] = WeakValueDictionary()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin1") for name, value in scope["headers"]}
        if not (urgency := headers.get(b"hydra-refresh")) or scope["method"] != "GET":
            await self.application(scope, receive, send)
            return
        address = (urgency, headers.get(b"host"), scope["path"], scope["query_string"])
        line = self.lines.setdefault(address, Line(urgency == "routine"))
        refresh = Refresh(parse_cookie(headers.get(b"cookie", "")).get(settings.SESSION_COOKIE_NAME, ""))
        line.waiting.add(refresh)
        try:
            async with asyncio.TaskGroup() as tasks, line.front:
                line.waiting.discard(refresh)
                if not refresh.answer:
                    await asyncio.sleep(line.rested - time.monotonic())
                    async with self.turn:
                        tasks.create_task(self._answer(refresh, line, scope, receive, send))
                        with suppress(TimeoutError):
                            await asyncio.wait_for(refresh.made.wait(), LONGEST_TURN)
                    await refresh.made.wait()
        finally:
            line.waiting.discard(refresh)
        for message in refresh.answer:
            await send(message)

    async def _answer(self, refresh: Refresh, line: Line, scope: Any, receive: Any, send: Any) -> None:
        others, began = list(line.waiting), time.monotonic()
        company = Company({other.session_key for other in others})

        async def keep_or_send(message: Any) -> None:
            if company.admitted is None:
                refresh.made.set()
                await send(message)
            else:
                refresh.answer.append(message)

        await self.application(scope | {"company": company}, receive, keep_or_send)
        if company.admitted is not None and _is_fit_to_share(refresh.answer):
            for other in others:
                if other.session_key in company.admitted:
                    other.answer = refresh.answer
                    line.waiting.discard(other)
            if line.is_routine:
                line.rest(time.monotonic() - began)
        refresh.made.set()


def _is_fit_to_share(messages: list[Any]) -> bool:
    """Whole, a success, and with no cookie, which Django sets on whatever holds a CSRF token."""
    if len(messages) < 2 or messages[-1].get("more_body"):
        return False
    return messages[0]["status"] < 300 and all(name.lower() != b"set-cookie" for name, _ in messages[0]["headers"])
