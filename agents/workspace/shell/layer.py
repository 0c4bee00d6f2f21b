"""A command writes to a scratch layer over the folder. Afterwards, what the gate allows is copied to the real files."""

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agents.errors import Refusal
from agents.workspace.changes import draft_beside
from agents.workspace.gate import WRITING, Gate


@dataclass(frozen=True)
class Layer:
    base: str  # the workspace or package that the changes belong to
    target: Path  # the folder of it that the layer covers
    scratch: Path

    @property
    def upper(self) -> Path:
        """What the command has written."""
        return self.scratch / "upper"

    def keep(self, gate: Gate) -> list[str]:
        """Returns what was not kept, and why."""
        refused, pending = [], [(self.upper, self.target)]
        with WRITING:
            while pending:
                upper, target = pending.pop()
                upper.chmod(0o700)
                for source in sorted(upper.iterdir()):
                    path = target / source.name
                    try:
                        gate.check(self.base, str(path))
                        if self._copy(gate, source, path):
                            pending.append((source, path))
                    except (Refusal, OSError) as error:
                        cause = f"{error.strerror}." if isinstance(error, OSError) else error
                        refused.append(f"{path.relative_to(self.base)}: {cause}")
        return refused

    def _copy(self, gate: Gate, source: Path, path: Path) -> bool:
        """True for a folder, whose entries come next."""
        status = source.lstat()
        mode = status.st_mode & 0o777
        if stat.S_ISDIR(status.st_mode):
            source.chmod(0o700)
            if not is_plain_folder(path) or _replaces_folder(source):
                self._remove(gate, path)
            path.mkdir(exist_ok=True)
            if path.stat().st_mode & 0o777 != mode | 0o700:
                path.chmod(mode | 0o700)
            return True
        if stat.S_ISCHR(status.st_mode):  # how an overlay marks a deletion
            self._remove(gate, path)
            return False
        draft = draft_beside(path)
        try:
            if stat.S_ISLNK(status.st_mode):
                gate.check_link(str(path))
                draft.symlink_to(source.readlink())
            elif stat.S_ISREG(status.st_mode):
                source.chmod(0o600)
                draft.touch(0o600)
                shutil.copyfile(source, draft)
                draft.chmod(mode)
                os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
            else:
                raise Refusal("it is a pipe or a socket.")
            if is_plain_folder(path):
                self._remove(gate, path)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return False

    def _remove(self, gate: Gate, path: Path) -> None:
        if not is_plain_folder(path):
            path.unlink(missing_ok=True)
            return
        for parent, folders, files in os.walk(path):
            for name in folders + files:
                gate.check(self.base, f"{parent}/{name}")
        shutil.rmtree(path)


def is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _replaces_folder(source: Path) -> bool:
    with suppress(OSError):
        return os.getxattr(source, "user.overlay.opaque") == b"y"
    return False
