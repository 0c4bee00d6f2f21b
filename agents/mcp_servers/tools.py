"""The stored tools of MCP servers, as tools of Hydra's."""

from functools import partial
from typing import Any, cast

from agents.errors import Refusal
from agents.heads.head import Level
from agents.llm.request import ToolSpec
from agents.mcp_servers import hub
from agents.mcp_servers.models import McpTool
from agents.steps import Passage
from agents.tools.tool import Context, Output, Tool

MAX_DESCRIPTION = 4000
# Providers refuse these at the top of a schema. The server still checks the arguments against them.
NOT_AT_THE_TOP = ("$schema", "anyOf", "oneOf", "allOf", "not", "enum")


def stored_tools() -> dict[str, Tool[Any]]:
    return {str(row): _as_tool(row) for row in McpTool.objects.filter(listed=True).select_related("server")}


def _as_tool(row: McpTool) -> Tool[Any]:
    schema = {key: value for key, value in row.details["schema"].items() if key not in NOT_AT_THE_TOP}
    description = row.details["description"][:MAX_DESCRIPTION] or row.name
    spec = ToolSpec(str(row), description, {"properties": {}} | schema | {"type": "object"})
    return Tool(spec, dict, partial(_call, row), cast(Level, row.level), timeout=600)


async def _call(row: McpTool, context: Context, arguments: dict[str, Any]) -> Output:
    whole, failed = await hub.call(row, arguments)
    shown = whole[: context.output_limit]
    text = shown if shown == whole else f"{shown}\n[Cut short: {len(whole):,} characters in all. Ask for less.]"
    if failed:
        raise Refusal(text or f"{row} failed, and did not say why.")
    return Output(text or "Done, with no output.", passages=(Passage(str(row), 0, len(shown)),))
