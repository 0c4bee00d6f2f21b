"""One connection to each server, shared by every agent in this process. All of this runs on the hub's loop."""

import asyncio
import logging
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO, TypeVar

from django import db
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError, SessionNotFoundError

from agents.errors import Refusal
from agents.mcp_servers.client import connected, definitions_of, text_of
from agents.mcp_servers.models import McpServer, McpTool

log = logging.getLogger(__name__)

T = TypeVar("T")

START_SECONDS = 60.0
IDLE_SECONDS = 120.0
CHECK_SECONDS = 5.0  # how stale a connection's knowledge of its server and its settings may be
CALLS_AT_ONCE = 32
LOST = (ConnectionClosedError, SessionNotFoundError)

OPEN: dict[int, "Connection"] = {}  # by server id: those that take new calls
_tasks: set[asyncio.Task[None]] = set()


class Gone(Exception):
    """The connection ended, and the call is safe to make on a new one."""


class Connection:
    """A task of its own opens and closes it, as the SDK requires, so no caller's cancellation can break it."""

    server: McpServer

    def __init__(self, server_id: int) -> None:
        self.server_id = server_id
        self.client: Client | None = None
        self.problem = ""  # why it did not open. It may quote the server's log, so it is for people only.
        self.settled, self.retired = asyncio.Event(), asyncio.Event()
        self.checking, self.slots = asyncio.Lock(), asyncio.Semaphore(CALLS_AT_ONCE)
        self.tools: dict[str, McpTool] = {}
        self.checked = self.used = float("-inf")
        self.callers = 0
        self.task = asyncio.create_task(self._live())
        _tasks.add(self.task)
        self.task.add_done_callback(_tasks.discard)

    async def call(self, tool: McpTool, arguments: dict[str, Any]) -> tuple[str, bool]:
        self.callers += 1
        try:
            await self.settled.wait()
            if self.client is None:
                raise Refusal(
                    f"The MCP server {tool.server} is not available. Listing its tools in the admin says why."
                )
            async with self.slots:
                # A change cannot be sent twice, so first make sure that someone is listening.
                await self._check(self.client, CHECK_SECONDS if tool.level == "read" else 0)
                self._refuse_if_altered(tool)
                return await self._send(self.client, tool, arguments)
        finally:
            self.callers -= 1
            self.used = time.monotonic()

    def retire(self) -> None:
        """Take no more calls, and close once those under way have ended."""
        self.retired.set()
        if OPEN.get(self.server_id) is self:
            del OPEN[self.server_id]

    async def _send(self, client: Client, tool: McpTool, arguments: dict[str, Any]) -> tuple[str, bool]:
        try:
            result = await client.call_tool(tool.name, arguments)
        except LOST:
            self.retire()
            if tool.level == "read":
                raise Gone from None
            raise Refusal("The server went away during the call, which may or may not have taken effect.") from None
        except RequestTimeoutError:
            self.checked = float("-inf")
            raise Refusal("The server did not answer in time. The call may still take effect.") from None
        except MCPError as error:
            return f"The server says: {error}", True
        return text_of(result), result.is_error

    def _refuse_if_altered(self, authorized: McpTool) -> None:
        now, strictness = self.tools.get(authorized.name), McpTool.Level.values.index
        if not now or now.definition != authorized.definition or strictness(now.level) > strictness(authorized.level):
            raise Refusal(f"{authorized} has changed since you were given it, so it was not called. Do without it.")

    async def _check(self, client: Client, max_age: float) -> None:
        oldest = time.monotonic() - max_age
        async with self.checking:
            if self.checked < oldest and await self._is_wanted():
                try:
                    await self._learn_tools(client)
                except (MCPError, Refusal):
                    self.retire()
        if self.retired.is_set():
            raise Gone

    async def _learn_tools(self, client: Client) -> None:
        started = time.monotonic()
        await _in_database(self.server.store_tools, await definitions_of(client))
        self.tools = await _in_database(lambda: {tool.name: tool for tool in self.server.tools.filter(listed=True)})
        self.checked = started

    async def _is_wanted(self) -> bool:
        """Retires it if its server has been edited or deleted."""
        if not self.retired.is_set():
            stored = await _in_database(McpServer.objects.filter(pk=self.server_id).first)
            if stored is None or stored.address != self.server.address:
                self.retire()
        return not self.retired.is_set()

    async def _live(self) -> None:
        with tempfile.TemporaryFile("a+", errors="replace") as stderr:
            try:
                self.server = await _in_database(McpServer.objects.filter(pk=self.server_id).get)
                async with asyncio.timeout(START_SECONDS) as starting, connected(self.server, stderr) as client:
                    await self._learn_tools(client)
                    starting.reschedule(None)
                    self.client, self.used = client, time.monotonic()
                    self.settled.set()
                    await self._stay_open(stderr)
            except Exception as error:
                stderr.seek(0)
                self.problem = f"{_reason(error)} {stderr.read(1_000_000)[-600:]}".strip()
                log.warning("MCP server %s: %s", self.server_id, _reason(error))
            finally:
                self.retire()
                self.settled.set()

    async def _stay_open(self, stderr: TextIO) -> None:
        while not self.retired.is_set() and (self.callers or time.monotonic() - self.used < IDLE_SECONDS):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.retired.wait(), CHECK_SECONDS)
            with suppress(db.Error):  # an outage of Hydra's database is no reason to cut calls off
                await self._is_wanted()
            stderr.truncate(0)
        self.retire()
        while self.callers:
            await asyncio.sleep(0.1)


async def call(tool: McpTool, arguments: dict[str, Any]) -> tuple[str, bool]:
    for _ in range(2):
        if tool.server_id not in OPEN:
            OPEN[tool.server_id] = Connection(tool.server_id)
        with suppress(Gone):
            return await OPEN[tool.server_id].call(tool, arguments)
    raise Refusal(f"The MCP server {tool.server} keeps closing its connection.")


async def survey(server: McpServer) -> None:
    connection = Connection(server.pk)
    connection.retire()  # opening it stores the tools
    await connection.task
    if connection.client is None:
        raise Refusal(f"{connection.problem} Check the {'URL and headers' if server.url else 'command and variables'}.")


async def _in_database(work: Callable[..., T], *args: Any) -> T:
    def run() -> T:
        try:
            return work(*args)
        finally:
            db.connection.close()

    return await asyncio.to_thread(run)


def _reason(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"It did not answer within {START_SECONDS:g} seconds."
    return f"{str(error).rstrip('.') or type(error).__name__}."
