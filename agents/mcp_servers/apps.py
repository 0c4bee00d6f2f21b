from django.apps import AppConfig


class McpServersConfig(AppConfig):
    name = "agents.mcp_servers"
    verbose_name = "MCP"

    def ready(self) -> None:
        from agents.mcp_servers.tools import stored_tools
        from agents.tools.catalog import TOOL_SOURCES

        TOOL_SOURCES.append(stored_tools)
