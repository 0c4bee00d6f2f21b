import sys
from typing import Any

from hydra_site.management.base import SiteCommand
from swarms.ops.doctor import examine


class Command(SiteCommand):
    help = "Check this installation, with one tiny call to each model in use. Exits 1 if anything fails."

    def handle(self, **options: Any) -> None:
        styles = {"ok": self.style.SUCCESS, "warn": self.style.WARNING, "FAIL": self.style.ERROR}
        failed = False
        for level, subject, text in examine():
            self.say(f"{styles[level](level.ljust(4))}  {subject:<11}  {text}")
            failed |= level == "FAIL"
        if failed:
            sys.exit(1)
