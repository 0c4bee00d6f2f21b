import os
import resource
import sys
from contextlib import suppress

from django.core.management import execute_from_command_line

from agents.errors import Refusal

OPEN_FILES = 65_536


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "hydra_site.settings"
    allow_many_open_files()
    try:
        execute_from_command_line()
    except Refusal as refusal:
        sys.exit(str(refusal))


def allow_many_open_files() -> None:
    """Each streaming agent and each file of an upload holds one, and systems start at 256 or 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
