from typing import Any

from hydra_site.database import ensure_migrated
from hydra_site.lifetime import until_signalled
from hydra_site.management.base import SiteCommand, require_redis
from swarms.engine.embedded import start_engine, stop_engine


class Command(SiteCommand):
    help = "Run one of a fleet's engines. Ctrl-C or SIGTERM hands its work to the others."

    def handle(self, **options: Any) -> None:
        require_redis("worker")
        with until_signalled() as wait:
            ensure_migrated()
            start_engine()
            self.say("The worker is ready.")
            wait()
            stop_engine()
