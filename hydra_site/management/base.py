from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from agents.errors import Refusal


class SiteCommand(BaseCommand):
    requires_system_checks: Any = []  # they import every page

    def say(self, line: str) -> None:
        """Flushes, for a supervisor or a script that reads through a pipe."""
        self.stdout.write(line)
        self.stdout.flush()


def require_redis(command: str) -> None:
    if not settings.HYDRA_REDIS_URL:
        raise Refusal(f"`{command}` is one part of a fleet, and needs HYDRA_REDIS_URL. For one process, use `up`.")
