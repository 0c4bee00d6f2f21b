"""The one check on every write, whether it comes from write, edit, a proposal or a shell command."""

import os
import threading
from pathlib import Path

from agents.errors import Refusal
from agents.workspace.folder import LOCAL, Folder, within
from agents.workspace.rules import is_protected

MAX_LINK_HOPS = 40
LOCAL_AUTHORITY = f"{LOCAL}/authority.yaml"
PROTECTED = "no tool writes hydra.json or anything in .git."

WRITING = threading.RLock()  # held from the check of a path to the end of its write


class Gate:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        # A hydra.json or .git may be a link to an innocent name.
        self.aliases = [hop for base in folder.bases for name in ("hydra.json", ".git") for hop in _hops(base, name)]

    def check(self, base: str, real: str) -> None:
        """Raises Refusal unless `real`, a path under `base` with no link above it, may be made, changed or removed."""
        folded = real.casefold()
        if is_protected(real) or any(within(folded, alias) for alias in self.aliases):
            raise Refusal(PROTECTED)
        if self.folder.is_hidden(base, real):
            raise Refusal("no tool may touch credentials, keys or Hydra's own data.")
        for mount in self.folder.mounts:
            if within(folded, mount.casefold()) and not within(real, f"{mount}/{LOCAL}"):
                raise Refusal(f"it belongs to this head's package, which is read-only. Write in {LOCAL}/.")
            if folded == f"{mount}/{LOCAL_AUTHORITY}".casefold() and os.path.lexists(real):
                raise Refusal("it limits your authority, so only a person may change it.")

    def check_link(self, real: str) -> None:
        if any(within(alias, real.casefold()) for alias in self.aliases):
            raise Refusal("a link there would redirect hydra.json or .git.")


def _hops(base: str, name: str) -> list[str]:
    path, hops = Path(base, name), []
    for _ in range(MAX_LINK_HOPS):
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
        hops += [os.path.normpath(path), os.path.normpath(Path(os.path.realpath(path.parent), path.name))]
    return [hop.casefold() for hop in hops]
