from argparse import ArgumentParser
from typing import Any

from hydra_site.database import ensure_migrated
from hydra_site.management.base import SiteCommand
from hydra_site.signin import account, link_for


class Command(SiteCommand):
    help = "Print a sign-in link that works once, within a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="default: the first administrator")

    def handle(self, *, username: str | None, **options: Any) -> None:
        ensure_migrated()
        self.say(link_for(account(username)))
