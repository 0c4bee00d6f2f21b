"""Giving a packaged head its files on the worker that runs it, which may not be where it was launched."""

from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from msgspec.structs import replace

from agents.documents.files import explained, read_bytes
from agents.heads.head import Authority
from agents.registry.disk import package_at
from agents.registry.installed import package_folder
from agents.registry.manifest import MAX_YAML_BYTES, authority_of, parse_yaml
from agents.workspace.folder import Folder
from agents.workspace.gate import LOCAL_AUTHORITY

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

GUIDE = (
    "Your package's files (sops/, scripts/, taskrails/ and the rest) are at their relative paths, read-only. "
    "Keep what you learn about this machine in local/. bash runs in a sandbox that sees nothing of the machine; "
    "if a script must see or change the machine itself, call bash with host: true, and a person will be asked."
)


def mount_package(setup: "Setup") -> None:
    if not (name := package_at(Path(setup.head.dir))):
        return
    folder = package_folder(name).resolve()
    setup.head = replace(setup.head, dir=str(folder), authority=_tightened(setup.head.authority, folder))
    setup.resources[Folder] = Folder(_root(setup), home=settings.HYDRA_HOME, mounts=[folder])
    if setup.swarm is None:
        setup.sections.append(GUIDE)


def _root(setup: "Setup") -> Path | None:
    folder = setup.resources[Folder]
    assert isinstance(folder, Folder)
    return folder.root


def _tightened(authority: Authority, folder: Path) -> Authority:
    """The head may have written the file itself, so what it says can only take authority away."""
    if not (path := folder / LOCAL_AUTHORITY).is_file():
        return authority
    with explained(str(path)):
        document = parse_yaml(read_bytes(str(path), MAX_YAML_BYTES), str(path))
    return authority.within(authority_of(document.get("authority", document), undeclared=authority))
