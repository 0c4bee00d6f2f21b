"""Folders laid over one another. bubblewrap 0.11 mounts them itself; for an older one they are mounted beforehand."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Overlay:
    sources: list[str]  # the last lies on top
    at: str
    scratch: Path
    writable: bool  # changes go to `scratch / "upper"`

    def __post_init__(self) -> None:
        for part in ("upper", "work", "merged"):
            (self.scratch / part).mkdir(parents=True)
        # Mount options have no quoting, so they name each source by a link.
        for number, source in enumerate(self.sources):
            (self.scratch / str(number)).symlink_to(source)

    def options(self) -> list[str]:
        sources = [word for source in self.sources for word in ("--overlay-src", source)]
        if self.writable:
            return [*sources, "--overlay", str(self.scratch / "upper"), str(self.scratch / "work"), self.at]
        return [*sources, "--ro-overlay", self.at]

    def options_once_mounted(self) -> list[str]:
        return ["--bind" if self.writable else "--ro-bind", str(self.scratch / "merged"), self.at]

    def mount_command(self) -> str:
        lower = ":".join(str(number) for number in reversed(range(len(self.sources))))
        options = f"userxattr,lowerdir={lower}" + ",upperdir=upper,workdir=work" * self.writable
        return f"cd {shlex.quote(str(self.scratch))} && mount -n -t overlay -o {options} overlay merged"


def after_mounting(overlays: Sequence[Overlay], bwrap: str, *options: str) -> list[str]:
    """Start bubblewrap in a private namespace that has these mounts."""
    script = " && ".join([*(overlay.mount_command() for overlay in overlays), 'exec "$@"'])
    as_before = ["--unshare-user", "--uid", str(os.getuid()), "--gid", str(os.getgid())]
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", bwrap, *as_before, *options]
