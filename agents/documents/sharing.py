"""Doing work once for the many agents of a swarm: while it is under way, and for a while afterwards."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """The values last used, within a bound on memory."""

    def __init__(self, max_bytes: int) -> None:
        self._room = max_bytes
        self._kept: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key not in self._kept:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][0]

    def put(self, key: Hashable, value: T, size: int) -> None:
        with self._lock:
            if key not in self._kept:
                self._kept[key] = value, size
                self._room -= size
            while self._room < 0 and len(self._kept) > 1:
                self._room += self._kept.popitem(last=False)[1][1]


class UnderWay(Generic[T]):
    """Work that whoever asks for it meanwhile joins. One who gives up does not fail the others."""

    def __init__(self) -> None:
        self._tasks: dict[tuple[asyncio.AbstractEventLoop, Hashable], asyncio.Task[T]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return (asyncio.get_running_loop(), key) in self._tasks

    async def join(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        here = asyncio.get_running_loop(), key
        if here not in self._tasks:
            self._tasks[here] = asyncio.create_task(work())
            self._tasks[here].add_done_callback(lambda _: self._tasks.pop(here))
        return await asyncio.shield(self._tasks[here])

    def cancel(self) -> None:
        for task in self._tasks.values():
            task.cancel()
