"""Taking turns at a site. All missions of a worker share the turns."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from weakref import WeakValueDictionary

from agents.errors import Refusal

AT_ONCE = 2
SPACING_SECONDS = 0.25
LONGEST_WAIT = 60  # seconds that a site may ask for and still be waited for
LONGEST_BAN = 3600

_paces: "WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str], Pace]" = WeakValueDictionary()


@contextmanager
def queueing(waits: list[float]) -> Iterator[None]:
    started = time.monotonic()
    try:
        yield
    finally:
        waits.append(time.monotonic() - started)


class Pace:
    def __init__(self, at_once: int) -> None:
        self._slots = asyncio.Semaphore(at_once)
        self._free_at = 0.0

    @asynccontextmanager
    async def turn(self, spacing: float, waits: list[float]) -> AsyncIterator[None]:
        with queueing(waits):
            await self._slots.acquire()
        try:
            with queueing(waits):
                while (wait := self._free_at - time.monotonic()) > 0:
                    if wait > max(LONGEST_WAIT, spacing):
                        raise Refusal(f"the site has asked to be left alone for another {wait:.0f} seconds.")
                    await asyncio.sleep(wait)
            self.hold(spacing)
            yield
        finally:
            self._slots.release()

    def hold(self, seconds: float) -> None:
        """Let no request begin for this long."""
        seconds = min(seconds, LONGEST_BAN)
        self._free_at = max(self._free_at, time.monotonic() + seconds)
        asyncio.get_running_loop().call_later(seconds, id, self)  # keeps it in `_paces` for as long as it matters


def pace_of(site: str, at_once: int = AT_ONCE) -> Pace:
    return _paces.setdefault((asyncio.get_running_loop(), site), Pace(at_once))
