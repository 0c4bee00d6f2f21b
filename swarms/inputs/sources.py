"""Finding the files and the targets that a request names."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from django.conf import settings
from msgspec.structs import replace

from agents.bundles.archives import unpack
from agents.bundles.store import bundle_files, bundle_folder, store_bundle
from agents.errors import Refusal
from agents.models import Workspace
from agents.workspace.folder import Folder, LeftOut, Place
from swarms.findings.coverage import file_in_row
from swarms.findings.values import Target
from swarms.inputs.lists.reader import read_file, read_text
from swarms.inputs.lists.table import named_target
from swarms.inputs.request import LaunchRequest
from swarms.inputs.targets import Skipped, TargetList, check_count
from swarms.inputs.uploads import check_upload, upload_files

UNMATCHED = "does not match the pattern"


@dataclass(frozen=True)
class Files:
    folder: Folder | None = None
    workspace: Workspace | None = None
    bundle: str = ""


def find_files(request: LaunchRequest) -> Files:
    if sum(map(bool, (request.workspace, request.upload, request.folder))) > 1:
        raise Refusal("Give a workspace or uploaded files, not both.")
    root, workspace, bundle = request.folder, None, request.upload
    if request.workspace:
        granted = Workspace.objects.granted_to(request.owner)
        if not (workspace := granted.filter(name=request.workspace).first()):
            raise Refusal(f"You have no workspace called “{request.workspace}”. Ask staff to grant it to you.")
        root = Path(workspace.path)
    elif bundle:
        check_upload(request.owner, bundle)
    elif root and root.is_file() and root.suffix.lower() == ".zip":
        with root.open("rb") as stream:
            bundle = store_bundle(unpack([(root.name, stream)]))
    if bundle:
        root = bundle_folder(bundle)
    if root and not root.is_dir() and not (workspace and not request.glob):  # only a worker may be able to see it
        raise Refusal(f"The workspace {workspace or root} is not a folder on this machine.")
    return Files(Folder(root, home=settings.HYDRA_HOME) if root else None, workspace, bundle)


def find_targets(request: LaunchRequest, files: Files) -> TargetList | None:
    """None if the request names no source of targets."""
    given = sum(map(bool, (request.glob, request.targets, request.pasted, request.list_upload, request.list_file)))
    if given > 1:
        raise Refusal("Give the targets in one way: as a pattern, a list or a file.")
    if not given:
        return None
    if request.glob:
        return matching_files(request.glob, files)
    found = listed_targets(request)
    if files.folder:
        found.targets = with_sizes(found.targets, files.folder)
    return found


def listed_targets(request: LaunchRequest) -> TargetList:
    if request.list_file:
        return read_file(request.list_file, request.pick)
    if request.list_upload:
        stored = upload_files(request.owner, request.list_upload)
        if len(stored) != 1:
            raise Refusal(f"A list of targets is one file, but that upload has {len(stored):,}.")
        return read_file(bundle_folder(request.list_upload) / stored[0].path, request.pick)
    if request.pasted:
        return read_text(request.pasted, request.pick)
    check_count(len(request.targets))
    names = enumerate(map(str.strip, request.targets), 1)
    return TargetList([named_target(number, name, {}) for number, name in names if name])


def matching_files(glob: str, files: Files) -> TargetList:
    if not files.folder:
        raise Refusal("A pattern needs files to match. Choose a workspace, or upload some.")
    found = TargetList()
    left_out: list[LeftOut] = []
    for name in files.folder.walk(glob=glob, left_out=left_out):
        found.targets.append(Target(name, size=size_of(f"{files.folder.root}/{name}")))
        check_count(len(found.targets))
    found.skipped = [Skipped(entry.name, entry.why) for entry in left_out]
    if files.bundle:  # a person who uploads files expects to hear of each
        known = {target.name for target in found.targets} | {entry.name for entry in left_out}
        folders = tuple(entry.name for entry in left_out if entry.name.endswith("/"))
        others = (file.path for file in bundle_files(files.bundle) if file.path not in known)
        found.skipped += [Skipped(path, UNMATCHED) for path in others if not path.startswith(folders)]
    return found


def size_of(path: str) -> int:
    try:
        return os.stat(path).st_size  # noqa: PTH116 (once for each of many files)
    except OSError:
        return 0


def with_sizes(targets: list[Target], folder: Folder) -> list[Target]:
    """Most lists name no files, and one look at the top folder spares a search for each name."""
    starts = {"", "."}
    with suppress(OSError):
        starts.update(spelling(path.name) for path in Path(folder.bases[0]).iterdir())

    def sized(target: Target) -> Target:
        for name in filter(None, (target.name, file_in_row(target))):
            place = existing(name, folder) if spelling(name.partition("/")[0]) in starts else None
            if place and place.status and not place.is_folder:
                return replace(target, size=place.status.st_size)
        return target

    return list(map(sized, targets))


def spelling(name: str) -> str:
    """As loosely as any file system compares names."""
    return normalize("NFC", name).casefold()


def existing(name: str, folder: Folder) -> Place | None:
    with suppress(Refusal, ValueError):
        if (place := folder.locate(name)).status:
            return place
    return None
