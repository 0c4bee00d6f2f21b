"""A person's own copy of a head's folder. Scripts write to the `local/` beside them, wherever they run, so only a
folder of one's own keeps that private."""

import os
import shutil
from itertools import islice
from pathlib import Path

import msgspec
from django.conf import settings

from agents.documents.files import explained
from agents.errors import Refusal
from agents.registry import disk
from agents.registry.archive import MAX_TAKEN_FILES, MAX_UNPACKED_BYTES
from agents.registry.download import MB
from agents.registry.tree import hashed_paths
from agents.workspace.folder import Folder

Stamp = tuple[int, int, int]


def copy_for(user_id: int, folder: Path) -> Path:
    """It follows the folder's hashed files. The rest, such as what is in `local/`, is that person's alone."""
    copy = Path(settings.HYDRA_HOME, disk.COPIES, str(user_id), disk.copy_name(folder))
    with disk.disk_lock(), explained(str(folder), "copy"):
        stamps, receipt = _stamps(folder), disk.receipt_of_copy(copy)
        copied = msgspec.json.decode(receipt.read_bytes(), type=set[str]) if receipt.exists() else set()
        if copied != stamps.keys() or any(_stamp(copy / path) != stamp for path, stamp in stamps.items()):
            disk.remove_files(copy, copied | stamps.keys())
            copy.mkdir(parents=True, exist_ok=True)
            (draft := copy.with_name(".receipt")).write_bytes(msgspec.json.encode(list(stamps)))
            draft.replace(receipt)
            for path in stamps:
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(folder / path, copy / path, follow_symlinks=False)
        copy.mkdir(parents=True, exist_ok=True)
    return copy


def _stamps(folder: Path) -> dict[str, Stamp]:
    """Without what no tool may see, which could include the data folder."""
    guard = Folder(folder, home=settings.HYDRA_HOME)
    shown = (path for path in hashed_paths(folder) if not guard.is_hidden(str(folder), f"{folder}/{path}"))
    stamps = {path: stamp for path in islice(shown, MAX_TAKEN_FILES + 1) if (stamp := _stamp(folder / path))}
    if len(stamps) > MAX_TAKEN_FILES or sum(size for size, *_ in stamps.values()) > MAX_UNPACKED_BYTES:
        raise Refusal(
            f"The head's folder {folder} has over {MAX_TAKEN_FILES:,} files or {MAX_UNPACKED_BYTES // MB} MB, too "
            "much to copy for each person. Ask staff to move its data to a workspace."
        )
    return stamps


def _stamp(path: Path) -> Stamp | None:
    if not (path.is_symlink() or path.is_file()):
        return None
    status = os.lstat(path)
    return status.st_size, status.st_mtime_ns, status.st_mode
