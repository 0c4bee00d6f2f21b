"""Giving a head its files on the worker that runs it, which may not be where it was launched."""

from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from msgspec.structs import replace

from agents.documents.files import explained, read_bytes
from agents.heads.head import Authority
from agents.registry.copies import copy_for
from agents.registry.disk import package_at
from agents.registry.installed import package_folder
from agents.registry.manifest import MAX_YAML_BYTES, authority_of, parse_yaml
from agents.workspace.folder import Folder
from agents.workspace.gate import LOCAL_AUTHORITY
from swarms.engine.assembly import mission_root
from swarms.models import Mission

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

GUIDE = (
    "Your package's files (sops/, scripts/, taskrails/ and the rest) are at their relative paths, read-only. "
    "Keep what you learn about this machine in local/. bash runs in a sandbox that sees nothing of the machine; "
    "if a script must see or change the machine itself, call bash with host: true, and a person will be asked."
)


def mount_package(setup: "Setup") -> None:
    if not setup.head.dir:
        return
    name, root = package_at(Path(setup.head.dir)), mission_root(setup.mission)
    folder = (package_folder(name) if name else Path(setup.head.dir)).resolve()
    mounted = _private(folder, setup.mission) if name or not _is_of_workspace(folder, root) else folder
    setup.resources[Folder] = Folder(root, home=settings.HYDRA_HOME, mounts=[mounted])
    if name:
        authority = _tightened(_tightened(setup.head.authority, folder), mounted)
        setup.head = replace(setup.head, dir=str(folder), authority=authority)
        setup.sections += [GUIDE] if setup.swarm is None else []


def _private(folder: Path, mission: Mission) -> Path:
    """Staff and the terminal can read every mission, so they share the folder itself."""
    return copy_for(mission.owner.pk, folder) if mission.owner and not mission.owner.is_staff else folder


def _is_of_workspace(folder: Path, root: Path | None) -> bool:
    """A workspace is shared by those who were granted it. A head's folder that holds it is not mounted at all."""
    workspace = Folder(root, home=settings.HYDRA_HOME, mounts=[folder])
    return workspace.root is not None and (folder.is_relative_to(workspace.root) or not workspace.mounts)


def _tightened(authority: Authority, folder: Path) -> Authority:
    """The head may have written the file itself, so what it says can only take authority away."""
    if not (path := folder / LOCAL_AUTHORITY).is_file():
        return authority
    with explained(str(path)):
        document = parse_yaml(read_bytes(str(path), MAX_YAML_BYTES), str(path))
    return authority.within(authority_of(document.get("authority", document), undeclared=authority))
