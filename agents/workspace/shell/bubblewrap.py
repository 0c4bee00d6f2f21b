"""The part of every sandbox that is the same: the system's programs, and nothing else of the machine."""

import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from agents.documents.files import MB
from agents.workspace.shell.overlay import Overlay, after_mounting

ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    # Git's own config is hidden, and the files may belong to another user.
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "safe.directory",
    "GIT_CONFIG_VALUE_0": "*",
}
PROGRAMS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include")
SETTINGS = ("alternatives", "ld.so.cache", "localtime", "passwd", "group", "os-release")
SYSTEM = [
    *(f"{prefix}/{name}" for prefix in ("", "/usr", "/usr/local") for name in PROGRAMS),
    *(f"/etc/{name}" for name in SETTINGS),
]
SCRATCH_BYTES = 1024 * MB


@cache
def _isolation() -> list[str]:
    # As process 1, the command cannot end until everything that it started is gone.
    options = ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--as-pid-1", "--hostname", "sandbox"]
    for path in map(Path, SYSTEM):
        if path.exists():
            options += ["--ro-bind", str(path), str(path)]
    options += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        options += ["--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    return [shutil.which("bwrap") or "bwrap", *options]


@cache
def _knows_overlays() -> bool:
    return b"--overlay-src" in subprocess.run([_isolation()[0], "--help"], capture_output=True).stdout


def command_line(mounts: Sequence[str | Overlay], *command: str) -> list[str]:
    line = _isolation().copy()
    beforehand = [mount for mount in mounts if isinstance(mount, Overlay) and not _knows_overlays()]
    for mount in mounts:
        line += [mount] if isinstance(mount, str) else mount.options_once_mounted() if beforehand else mount.options()
    line += ["--remount-ro", "/dev", "--remount-ro", "/", "--", *command]
    return after_mounting(beforehand, *line) if beforehand else line


def output_of(mounts: Sequence[str | Overlay], *command: str, seconds: float = 10) -> bytes | None:
    """Run a command of our own in a sandbox. None if it fails."""
    try:
        line = command_line(mounts, *command)
        done = subprocess.run(line, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout


@cache
def is_available() -> bool:
    return output_of([], "bash", "-c", "true") is not None


def can_overlay(folder: str, scratch: Path) -> bool:
    return output_of([Overlay([folder], folder, scratch, writable=True)], "true") is not None
