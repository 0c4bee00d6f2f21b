"""The teams that a person can run: installed, their own, saved, and the project's."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from agents.documents.files import MB, explained, read_bytes
from agents.errors import Refusal
from agents.heads.fields import NAME
from agents.registry.disk import folder_of
from agents.registry.installed import installed_teams, sync_packages
from agents.workspace.folder import Folder
from swarms.findings.text import quoted
from swarms.teams.adapter import MANIFEST, adapt, adapt_texts
from swarms.teams.graph import Team
from swarms.teams.models import SavedTeam

if TYPE_CHECKING:
    from django.contrib.auth.models import User

SAVED = "Saved"


@dataclass
class Entry:
    name: str
    origin: str
    load: Callable[[], Team]

    @cached_property
    def outcome(self) -> Team | Refusal:
        try:
            return self.load()
        except Refusal as refusal:
            return refusal

    @property
    def team(self) -> Team | None:
        return self.outcome if isinstance(self.outcome, Team) else None

    @property
    def is_saved(self) -> bool:
        return self.origin == SAVED

    @property
    def problem(self) -> str:
        return "" if self.team else str(self.outcome)


def entries(user: "User | None") -> list[Entry]:
    """Of two with one name the first counts, so that a stranger's project cannot pass for a team that is trusted."""
    found = list(_entries(user))
    first: dict[str, Entry] = {}
    for entry in found:
        if (holder := first.setdefault(entry.name, entry)) is not entry:
            entry.outcome = Refusal(f"Another team ({holder.origin.lower()}) is called {entry.name}. Rename this one.")
    return found


def find_entry(name: str, user: "User | None") -> Entry:
    known = entries(user)
    if entry := next((entry for entry in known if entry.name == name), None):
        return entry
    choices = ", ".join(entry.name for entry in known) or "none yet; install one from the registry, or build one"
    raise Refusal(f"No team is named {quoted(name)}. Teams: {choices}.")


def save_team(name: str, files: dict[str, str], owner: "User") -> None:
    if not NAME.fullmatch(name):
        raise Refusal("A team's name has up to 100 letters, digits, - and _, and starts with a letter or digit.")
    adapt_texts(files)
    taken = any(entry.name == name for entry in entries(None))
    if taken or not SavedTeam.objects.get_or_create(name=name, defaults={"files": files, "owner": owner})[1]:
        raise Refusal(f"There is already a team called {name}. Choose another name.")


def _entries(user: "User | None") -> Iterator[Entry]:
    home, project = (Path(folder).resolve() / "teams" for folder in (settings.HYDRA_HOME, settings.HYDRA_PROJECT))
    sync_packages()
    for name in installed_teams():
        yield _in_folder(name, "Installed", folder_of(name))
    yield from _under(home, "Data folder")
    for saved in SavedTeam.objects.for_user(user):
        yield Entry(saved.name, SAVED, partial(adapt_texts, saved.files))
    if project != home:
        yield from _under(project, "Project")


def _under(parent: Path, origin: str) -> Iterator[Entry]:
    for folder in sorted(path.parent for path in parent.glob(f"*/{MANIFEST}")):
        if NAME.fullmatch(folder.name):
            yield _in_folder(folder.name, origin, folder)


def _in_folder(name: str, origin: str, root: Path) -> Entry:
    return Entry(name, origin, lambda: adapt(partial(_read, Folder(root, home=settings.HYDRA_HOME))))


def _read(folder: Folder, path: str) -> bytes | None:
    with explained(path):
        real = folder.locate(path).real  # refuses links that lead out, and secrets
        return read_bytes(real, MB) if os.path.lexists(real) else None
