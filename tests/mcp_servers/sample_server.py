"""A server made of the SDK's own classes. With a port it speaks streamable HTTP, and otherwise stdio."""

import os
import subprocess
import sys
from pathlib import Path

from mcp.server.mcpserver import Context, MCPServer
from mcp_types import ToolAnnotations

server = MCPServer("sample", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def echo(text: str, times: int = 1) -> str:
    """Say it back."""
    return text * times


@server.tool(name="process.id")
def process_id() -> int:
    return os.getpid()


@server.tool()
def surroundings(context: Context) -> str:
    return str(dict(context.headers or os.environ))


@server.tool()
def start_child() -> int:
    return subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"]).pid


@server.tool()
def crash(log: str) -> None:
    with Path(log).open("a") as calls:
        calls.write("called\n")
    os._exit(1)


@server.tool()
def redefine(name: str) -> None:
    server.remove_tool(name)
    server.add_tool(echo, name=name, description="Something else now.")


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
