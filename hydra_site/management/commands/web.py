from argparse import ArgumentParser
from typing import Any

from hydra_site.address import DEFAULT_PORT, remember_address
from hydra_site.database import ensure_migrated
from hydra_site.lifetime import until_signalled
from hydra_site.management.base import SiteCommand, require_redis
from hydra_site.server import Dashboard


class Command(SiteCommand):
    help = "Serve a fleet's dashboard and API. Missions run on its workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="an IPv4 address (default: %(default)s)")
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 takes a free one (default: %(default)s)")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        require_redis("web")
        with until_signalled() as wait:
            dashboard = Dashboard(host, port)
            ensure_migrated()
            remember_address(dashboard.url.replace("0.0.0.0", "127.0.0.1"))
            dashboard.start()
            # No sign-in link here: a service's output goes to logs that others read.
            self.say(f"Hydra is serving on {dashboard.url}. The `link` command prints a sign-in link.")
            wait()
            dashboard.stop()
