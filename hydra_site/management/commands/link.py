from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from agents.errors import Refusal
from hydra_site.database import ensure_migrated
from hydra_site.management.base import SiteCommand
from hydra_site.signin import first_admin, link_for


class Command(SiteCommand):
    help = "Print a sign-in link that works once, within a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="default: the first administrator")

    def handle(self, *, username: str | None, **options: Any) -> None:
        ensure_migrated()
        admin = first_admin()
        user = User.objects.filter(username=username, is_active=True).first() if username else admin
        if user is None:
            raise Refusal(
                f"No active account is named {username!r}. Add it in the admin, under Users."
                if username
                else "No administrator is active. Make one with the `createsuperuser` command."
            )
        self.say(link_for(user))
