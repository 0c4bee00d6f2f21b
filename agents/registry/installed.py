"""The installed packages, on whichever machine asks."""

import hashlib
import logging
from pathlib import Path

from agents.errors import Refusal
from agents.heads.fields import NAME, shown
from agents.registry import disk
from agents.registry.models import Package
from agents.registry.tree import hashed_paths

log = logging.getLogger(__name__)


def sync_packages() -> dict[str, Refusal]:
    """Make this machine's files follow the database. Returns why, for each package that could not."""
    failures = {}
    if disk.outdated():
        with disk.disk_lock():
            for name, bundle in disk.outdated().items():
                try:
                    disk.bring_up_to_date(name, bundle)
                except Refusal as refusal:
                    log.warning("%s", refusal)
                    failures[name] = refusal
    return failures


def installed_package(name: str) -> Package:
    if NAME.fullmatch(name) and (package := Package.objects.filter(name=name).first()):
        return package
    raise Refusal(f"The package {shown(name)} is not installed. Install it on the Registry page.")


def package_folder(name: str) -> Path:
    installed_package(name)
    if failure := sync_packages().get(name):
        raise failure
    return disk.folder_of(name)


def installed_teams() -> list[str]:
    return list(Package.objects.filter(kind="team").values_list("name", flat=True))


def drift_of(package: Package) -> dict[str, str]:
    """Each file on this machine that is "changed", "missing" or "added" since the install."""
    folder = disk.folder_of(package.name)
    found = {path: _digest(folder / path) for path in hashed_paths(folder)}
    drift = {
        path: "missing" if path not in found else "changed" if path in package.digests else "added"
        for path in sorted({*found, *package.digests})
        if found.get(path) != package.digests.get(path)
    }
    has_entry = package.kind == "team" or disk.entry_of(package.name).exists()
    return drift if has_entry else drift | {f"heads.d/{package.name}.json": "missing"}


def _digest(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return "not a plain file"
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"
