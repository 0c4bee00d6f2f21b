import sys
from contextlib import redirect_stdout, suppress
from typing import Any

from hydra_site.database import ensure_migrated
from hydra_site.management.base import SiteCommand
from swarms.engine.embedded import stop_engine


class Command(SiteCommand):
    help = "Serve MCP on stdin and stdout, so that a coding agent can launch swarms."

    def handle(self, **options: Any) -> None:
        from swarms.api.mcp.server import server
        from swarms.api.mcp.tools import CALLER

        with redirect_stdout(sys.stderr):  # from `run` on, the SDK keeps stray output off the wire
            ensure_migrated()
        CALLER.set(None)
        try:
            with suppress(KeyboardInterrupt):
                server().run("stdio")
        finally:
            stop_engine()
