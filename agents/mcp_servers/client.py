"""Speaking to one server through the official SDK."""

import json
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TextIO

import httpx2
import mcp_types as types
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from agents.errors import Refusal
from agents.mcp_servers.models import McpServer, headers_of, pairs_of, words_of

CALL_SECONDS = 120.0
MAX_TOOLS = 1000
MAX_DEFINITION = 200_000  # characters

# The SDK gives a server a process group, but ends the group only if the server will not exit. This shell ends it
# once the server has exited, whatever that left running, and also if Hydra is killed.
KEEPER = """
(while kill -0 $PPID; do command -p sleep 2; done; kill -KILL -$$) </dev/null >/dev/null 2>&1 &
"$@"
kill -KILL -$$
"""


@asynccontextmanager
async def connected(server: McpServer, stderr: TextIO) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if server.url:
            timeout = httpx2.Timeout(30, read=None)  # each request has a limit of its own
            http = httpx2.AsyncClient(headers=headers_of(server.headers), timeout=timeout)
            await stack.enter_async_context(http)
            transport = streamable_http_client(server.url, http_client=http, keep_open_on_network_error=True)
        else:
            arguments = ["-c", KEEPER, server.name, *words_of(server.command)]
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="hydra-mcp-"))
            command = StdioServerParameters(
                command="/bin/sh", args=arguments, env=pairs_of(server.environment), cwd=folder
            )
            transport = stdio_client(command, stderr)
        client = Client(transport, read_timeout_seconds=CALL_SECONDS, cache=None, validate_tool_results=False)
        yield await stack.enter_async_context(client)


async def definitions_of(client: Client) -> dict[str, str]:
    """Each tool's definition by its name, in a form that is the same whenever the definition is."""
    definitions: dict[str, str] = {}
    cursor = None
    for _ in range(MAX_TOOLS):
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            hints = tool.annotations.model_dump(mode="json", exclude_none=True) if tool.annotations else {}
            details = {"description": tool.description or "", "schema": tool.input_schema, "hints": hints}
            definition = json.dumps(details, sort_keys=True)
            if len(definition) > MAX_DEFINITION or len(tool.name) > 200 or not tool.name.isprintable():
                raise Refusal(f"Its tool {tool.name[:60]!r} has a name or a definition that is too long, or not text.")
            definitions[tool.name] = definition
        if len(definitions) > MAX_TOOLS:
            break
        if not (cursor := page.next_cursor):
            return definitions
    raise Refusal(f"It lists more than {MAX_TOOLS:,} tools.")


def text_of(result: types.CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(map(_block_text, result.content))


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"[A link to {block.name}: {block.uri}]"
    return f"[Left out: content of the type {block.type}, which is not text.]"
