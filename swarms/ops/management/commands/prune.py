from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from agents.bundles.cleanup import remove_unused_bundles
from agents.errors import Refusal
from hydra_site.database import ensure_migrated
from hydra_site.management.base import SiteCommand
from swarms.missions.deletion import erase_hidden
from swarms.ops.pruning import old_steps, prune_steps

MOST_DAYS = 36_500


class Command(SiteCommand):
    help = "Delete the micro-agent transcripts of missions that ended long ago, and unused uploads. Results stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=int, default=30, help="how long ago (default: %(default)s)")
        parser.add_argument("--dry-run", action="store_true", help="count the steps, and delete nothing")

    def handle(self, *, days: int, dry_run: bool, **options: Any) -> None:
        if not 0 <= days <= MOST_DAYS:
            raise Refusal(f"--days must be from 0 to {MOST_DAYS:,}.")
        ensure_migrated()
        cutoff = timezone.now() - timedelta(days=days)
        if dry_run:
            self.say(f"Transcript steps that would be deleted: {old_steps(cutoff).count():,}")
            return
        erase_hidden()
        self.say(f"Transcript steps deleted: {prune_steps(cutoff):,}")
        self.say(f"Unused uploads deleted: {remove_unused_bundles():,}")
        SessionStore.clear_expired()
