import asyncio
from typing import Any

from channels.layers import InMemoryChannelLayer


class ServerLoopLayer(InMemoryChannelLayer):
    """An in-memory layer that any thread may send to.

    Its queues belong to the loop that serves the sockets. Filled from another loop, they would not wake it.
    """

    loop: asyncio.AbstractEventLoop | None = None

    async def group_add(self, group: str, channel: str) -> None:
        self.loop = asyncio.get_running_loop()
        await super().group_add(group, channel)

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        if group not in self.groups or self.loop is None or self.loop.is_closed():
            return
        if self.loop is asyncio.get_running_loop():
            await super().group_send(group, message)
        else:  # not awaited, so that a busy server never holds up the engine
            asyncio.run_coroutine_threadsafe(super().group_send(group, message), self.loop)
