"""The tools that a head's allowlist can name. Each feature registers its own."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from agents.tools.tool import Tool

TOOLS: dict[str, Tool[Any]] = {}

# Tools that come from stored settings, such as an MCP server's. These functions may read the database.
TOOL_SOURCES: list[Callable[[], Mapping[str, Tool[Any]]]] = []


def register(*tools: Tool[Any]) -> None:
    TOOLS.update((tool.name, tool) for tool in tools)


def all_tools() -> dict[str, Tool[Any]]:
    return {name: tool for source in TOOL_SOURCES for name, tool in source().items()} | TOOLS


def tools_named(names: Sequence[str]) -> dict[str, Tool[Any]]:
    """Those of an allowlist that exist."""
    known = TOOLS if TOOLS.keys() >= set(names) else all_tools()
    return {name: known[name] for name in names if name in known}
