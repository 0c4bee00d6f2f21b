import asyncio
from collections.abc import Callable
from contextlib import suppress

SPARE = 1.25  # agents per slot: some are in a tool, and a short queue shows the lane that it could grow
RECHECK_SECONDS = 0.02


class Seats:
    """Keeps a swarm's live agents near the heavy lane's size, so memory follows the slots and not the targets."""

    def __init__(self, slots: Callable[[], int]) -> None:
        self.slots = slots
        self.taken = 0
        self.freed = asyncio.Event()
        self.turn = asyncio.Lock()  # held by the shard whose targets are being started

    async def take(self) -> None:
        while self.taken >= self.slots() * SPARE:
            self.freed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(RECHECK_SECONDS):  # the lane may have grown
                    await self.freed.wait()
        self.taken += 1

    def release(self, _: object) -> None:
        self.taken -= 1
        self.freed.set()
