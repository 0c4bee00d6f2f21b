"""MCP has a loop of its own, so that importing the SDK, starting a server or a huge reply never stalls the engine's."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

from agents.mcp_servers.models import McpServer, McpTool

T = TypeVar("T")

_starting = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


async def call(tool: McpTool, arguments: dict[str, Any]) -> tuple[str, bool]:
    """The text of the result, and whether the server calls it an error."""
    return await asyncio.wrap_future(_submit(lambda connections: connections.call(tool, arguments)))


def list_tools(server: McpServer) -> None:
    """Start the server afresh, and store its tools."""
    _submit(lambda connections: connections.survey(server)).result()


def _submit(work: Callable[[ModuleType], Coroutine[Any, Any, T]]) -> Future[T]:
    async def run() -> T:
        return await work(import_module("agents.mcp_servers.connections"))

    global _loop
    with _starting:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="hydra-mcp", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(run(), _loop)
