"""This machine's copy of the installed packages, made to follow the database.

A receipt says which bundle a package's folder holds, and is empty while the folder is being changed. So wherever
a process dies, the next one knows what to redo. Whoever holds the lock here only reads the database.
"""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from django.conf import settings

from agents.bundles.models import Bundle
from agents.bundles.store import StoredFile, write_files
from agents.errors import Refusal
from agents.registry.head_entry import head_entry
from agents.registry.manifest import load_manifest
from agents.registry.models import Package
from agents.registry.tree import UNHASHED_FOLDERS, hashed_paths

PACKAGES, RECEIPTS, COPIES = "packages", "package-receipts", "package-copies"


def folder_of(name: str) -> Path:
    return Path(settings.HYDRA_HOME, PACKAGES, name)


def entry_of(name: str) -> Path:
    return Path(settings.HYDRA_HOME, "heads.d", f"{name}.json")


def copy_name(folder: Path) -> str:
    """Heads' own folders may share a name."""
    return f"{folder.name}-{hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:8]}"


def copies_of(name: str) -> list[Path]:
    return sorted(Path(settings.HYDRA_HOME, COPIES).glob(f"*/{copy_name(folder_of(name))}"))


def receipt_of_copy(copy: Path) -> Path:
    return copy.with_name(f"{copy.name}.json")


def package_at(folder: Path) -> str:
    """The package that a head's `dir` names, on this machine or another. Empty if it is somebody's own folder."""
    if folder.parent.name != PACKAGES:
        return ""
    has_receipt = (folder.parent.with_name(RECEIPTS) / folder.name).exists()
    return folder.name if has_receipt or not any(hashed_paths(folder)) else ""


def _receipts() -> Path:
    return Path(settings.HYDRA_HOME, RECEIPTS)


@contextmanager
def disk_lock() -> Iterator[None]:
    descriptor = os.open(settings.HYDRA_HOME, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def outdated() -> dict[str, str | None]:
    """The bundle that each differing package should have here; None if it should be gone."""
    wanted, present = dict(Package.objects.values_list("name", "bundle")), {}
    for receipt in _receipts().glob("[!.]*"):
        with suppress(FileNotFoundError):
            present[receipt.name] = receipt.read_text() if folder_of(receipt.name).is_dir() else ""
    return {name: wanted.get(name) for name in sorted(wanted | present) if wanted.get(name) != present.get(name)}


def check_room(name: str) -> None:
    """Hydra overwrites only what it has a receipt for."""
    if (_receipts() / name).exists():
        return
    folder, entry = folder_of(name), entry_of(name)
    if os.path.lexists(entry) or folder.is_symlink() or any(hashed_paths(folder)):
        found = entry if os.path.lexists(entry) else folder
        raise Refusal(f"{found} exists, and the registry did not put it there. Move it away to install {name}.")


def bring_up_to_date(name: str, bundle: str | None) -> None:
    """Call it under `disk_lock`. Files that the hash leaves out, such as those in local/, are never touched."""
    folder, receipt, staged = folder_of(name), _receipts() / name, _receipts() / ".staged"
    if not bundle and not receipt.exists():
        return
    check_room(name)
    try:
        receipt.parent.mkdir(exist_ok=True)
        shutil.rmtree(staged, ignore_errors=True)
        if bundle:
            write_files(msgspec.convert(Bundle.objects.get(pk=bundle).manifest, list[StoredFile]), staged)
        receipt.write_text("")
        _clear(folder, entry_of(name))
        if bundle:
            _move_in(staged, folder, entry_of(name))
            receipt.write_text(bundle)
        else:
            for copy in copies_of(name):
                _clear(copy, receipt_of_copy(copy))
            receipt.unlink()
    except OSError as error:
        raise Refusal(f"Cannot write the package {name} ({error}). Mend that, and try again.") from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)
        for parent in (receipt.parent, folder.parent):
            with suppress(OSError):
                parent.rmdir()


def _clear(folder: Path, entry: Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        entry.unlink()
    remove_files(folder, list(hashed_paths(folder)))


def remove_files(folder: Path, paths: Iterable[str]) -> None:
    """With the folders that this leaves empty."""
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            (folder / path).unlink()
    for parent, _, _ in os.walk(folder, topdown=False):
        if UNHASHED_FOLDERS.isdisjoint(Path(parent).relative_to(folder).parts[:-1]):
            with suppress(OSError):  # it still holds something
                Path(parent).rmdir()


def _move_in(staged: Path, folder: Path, entry: Path) -> None:
    for path in list(hashed_paths(staged)):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (staged / path).replace(folder / path)
    if (manifest := load_manifest(folder)).kind == "agent":
        entry.parent.mkdir(exist_ok=True)
        (staged / entry.name).write_text(head_entry(manifest))
        (staged / entry.name).replace(entry)
