"""A few connections to each source, shared by every agent in this process, and used off the loop."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from agents.sources.source import Connection, Source

T = TypeVar("T")

CONNECTIONS = 4
IDLE_SECONDS = 30.0


def connect(source: Source) -> Connection:
    if source.is_postgres:
        from agents.sources.postgres import PostgresConnection

        return PostgresConnection(source)
    from agents.sources.sqlite import SqliteConnection

    return SqliteConnection(source)


class Pool:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.threads = ThreadPoolExecutor(CONNECTIONS, "hydra-sql")  # each holds at most one connection
        self.idle: list[Connection] = []
        self.closing: asyncio.TimerHandle | None = None

    async def use(self, work: Callable[[Connection], T], waits: list[float]) -> T:
        """Its time in the queue is added to `waits`."""

        def lend() -> T:
            waits.append(time.monotonic() - asked)
            return self._lend(work, busy)

        asked, loop = time.monotonic(), asyncio.get_running_loop()
        busy: list[Connection] = []  # whoever takes the connection from here, caller or thread, settles its fate
        try:
            return await loop.run_in_executor(self.threads, lend)
        except asyncio.CancelledError:
            if connection := _popped(busy):
                threading.Thread(target=connection.interrupt, daemon=True).start()
            raise
        finally:
            if self.closing:
                self.closing.cancel()
            self.closing = loop.call_later(IDLE_SECONDS, self.threads.submit, self._close_idle)

    def _lend(self, work: Callable[[Connection], T], busy: list[Connection]) -> T:
        connection = self._take()
        busy.append(connection)
        try:
            return work(connection)
        finally:
            if _popped(busy) and connection.reset():
                self.idle.append(connection)
            else:
                connection.close()

    def _take(self) -> Connection:
        while connection := _popped(self.idle):
            if connection.reset():  # the server may have gone away since
                return connection
            connection.close()
        return connect(self.source)

    def _close_idle(self) -> None:
        while connection := _popped(self.idle):
            connection.close()


@cache
def pool_of(source: Source) -> Pool:
    return Pool(source)


def _popped(connections: list[Connection]) -> Connection | None:
    try:
        return connections.pop()
    except IndexError:
        return None
