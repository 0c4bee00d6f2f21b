from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from agents.heads.resolver import head_problems, project_file
from hydra_site.address import DEFAULT_PORT, dashboard_url, remember_address
from hydra_site.database import ensure_migrated
from hydra_site.lifetime import until_signalled
from hydra_site.management.base import SiteCommand
from hydra_site.server import Dashboard
from hydra_site.signin import first_admin, link_for
from swarms.engine.embedded import start_engine, stop_engine


class Command(SiteCommand):
    help = "Run the dashboard and the engine in one process, on 127.0.0.1."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 takes a free one (default: %(default)s)")

    def handle(self, *, port: int, **options: Any) -> None:
        with until_signalled() as wait:
            dashboard = Dashboard("127.0.0.1", port)
            ensure_migrated()
            remember_address(dashboard.url)
            dashboard.start()
            start_engine()
            try:
                self.greet()
                wait()
            finally:
                dashboard.stop()
                stop_engine()

    def greet(self) -> None:
        self.say("Hydra is up. Ctrl-C stops it, and running missions carry on at the next start.")
        self.say(f"  Data folder   {settings.HYDRA_HOME}")
        self.say(f"  Project file  {project_file() or f'none in {settings.HYDRA_PROJECT}'}")
        for problem in head_problems():
            self.say(f"  Problem       {problem}")
        if admin := first_admin():
            self.say(f"\nSign in as {admin.username} with this link, which works once:\n  {link_for(admin)}")
        else:
            self.say(f"\nSign in at {dashboard_url()}")
