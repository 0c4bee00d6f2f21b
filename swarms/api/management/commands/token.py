from argparse import ArgumentParser
from typing import Any

from hydra_site.database import ensure_migrated
from hydra_site.management.base import SiteCommand
from hydra_site.signin import account
from swarms.api.tokens import issue


class Command(SiteCommand):
    help = "Print a new token for the REST API and the MCP server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="whom it acts as (default: the first administrator)")
        parser.add_argument("--name", default="Made in the terminal", help="what will use it")
        parser.add_argument("--may-approve", action="store_true", help="let it approve tool calls; not for an agent")

    def handle(self, *, username: str | None, name: str, may_approve: bool, **options: Any) -> None:
        ensure_migrated()
        self.say(issue(account(username), name, may_approve))
