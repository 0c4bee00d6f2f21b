"""One command's view of the files, and its run there. All of it blocks: keep it off the loop."""

import os
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from agents.errors import Refusal
from agents.workspace.folder import LOCAL, Folder, within
from agents.workspace.gate import Gate
from agents.workspace.shell import bubblewrap, process
from agents.workspace.shell.layer import Layer, is_plain_folder
from agents.workspace.shell.overlay import Overlay
from agents.workspace.shell.quota import Quota
from agents.workspace.shell.survey import Survey

MAX_MOUNT_WORDS = 8000  # bubblewrap takes 9,000 arguments
NO_OVERLAY = (
    "The shell is read-only, because it cannot make an overlay here. That needs Linux 5.11, and Hydra's data folder "
    "on an ordinary disk, such as a Docker volume. Use write or edit if you have them, or tell the person."
)

_overlay_works: set[tuple[str, ...]] = set()


@contextmanager
def scratch_for(folder: Folder) -> Iterator[Path]:
    """In Hydra's data folder, unless the command would then see it."""
    parent = None if any(within(str(folder.home), base) for base in folder.bases) else folder.home / "cache"
    if parent:
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="shell-", dir=parent, ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)


class Sandbox:
    """Everything appears at its real path. The packages are also laid over the workspace, where the command starts."""

    def __init__(self, folder: Folder, surveys: dict[str, Survey], scratch: Path) -> None:
        self.folder, self.surveys, self.scratch, self.top = folder, surveys, scratch, folder.bases[0]
        self.layers: list[Layer] = []
        self.notices: list[str] = []
        (scratch / "empty").touch()

    def run(
        self, command: str, seconds: float, cancelled: threading.Event, *, writable: bool, local_writable: bool
    ) -> process.Outcome:
        packages = self.folder.mounts
        writable = writable and self.top not in packages
        local_writable = local_writable and bool(packages) and not Path(packages[-1], LOCAL).is_symlink()
        mounts = [word for mount in self._mounts(writable, local_writable) for word in mount]
        if len(mounts) > MAX_MOUNT_WORDS:
            raise Refusal("The workspace has too many secret files to hide from a shell. Use a narrower workspace.")
        quota = Quota(self.scratch, [layer.upper for layer in self.layers])
        with quota.report.open("wb") as report:
            options = [*mounts, "--chdir", self.top, "--info-fd", str(report.fileno())]
            # Process 1 is deaf to signals, so the command gets a second shell.
            line = bubblewrap.command_line(options, "bash", "-c", f'{quota.preamble}; bash -c "$0"; exit', command)
            outcome = process.run(
                line, "/", bubblewrap.ENVIRONMENT, seconds, cancelled, quota.excess, [report.fileno()]
            )
        outcome.stopped = outcome.stopped or ("it was stopped" if cancelled.is_set() else quota.excess_of_files())
        if not outcome.stopped:
            self._keep_changes()
        elif self.layers:
            self.notices.append("None of its changes were kept.")
        return outcome

    def _keep_changes(self) -> None:
        gate = Gate(self.folder)
        refused = [line for layer in self.layers for line in layer.keep(gate)]
        self.notices += [f"Not kept: {line}" for line in refused[:5]]
        self.notices += [f"{len(refused) - 5} more changes were not kept."] if refused[5:] else []

    def _mounts(self, writable: bool, local_writable: bool) -> Iterator[Sequence[str | Overlay]]:
        home, top = str(self.folder.home), self.top
        packages = [mount for mount in self.folder.mounts if mount != top]
        if any(within(home, path) for path in bubblewrap.SYSTEM):
            yield ["--tmpfs", home]
        layered = bool(writable or local_writable or packages) and self._can_layer()
        if (writable or local_writable or packages) and not layered:
            self.notices.append(NO_OVERLAY)
        if layered and local_writable:
            Path(self.folder.mounts[-1], LOCAL).mkdir(exist_ok=True)
        # An overlay's sources cannot be inside one another.
        sources = [*(package for package in packages if not within(package, top)), top]
        if layered and writable:
            yield [self._layer(top, Path(top), sources, top)]
        elif layered and sources[1:]:
            yield [Overlay(sources, top, self.scratch / "view", writable=False)]
        else:
            yield _bind(top, top)
        for package in packages:
            yield _bind(package, package)
            if layered and package in sources:
                yield from _package_files(Path(package), Path(top), nested=False)
            else:
                self.notices.append(f"In the shell, the package's files are in {package}.")
        if layered and local_writable:
            package = self.folder.mounts[-1]
            own = [f"{top}/{LOCAL}"] if top != package and is_plain_folder(Path(top, LOCAL)) else []
            at = top if package in sources else package
            yield [self._layer(package, Path(package, LOCAL), [*own, f"{package}/{LOCAL}"], f"{at}/{LOCAL}")]
        for base, found in self.surveys.items():
            for at in {base, top} if layered and base in sources else {base}:
                yield from self._masks(base, found, at)

    def _masks(self, base: str, found: Survey, at: str) -> Iterator[list[str]]:
        for name in found.protected if base == at else ():
            yield _bind(f"{base}/{name}", f"{at}/{name}")
        for name in found.hidden_folders:
            yield ["--perms", "0555", "--tmpfs", f"{at}/{name}", "--remount-ro", f"{at}/{name}"]
        for name in found.hidden_files:
            # Opening a device fails in here, which tells the truth; but git gives up unless it can open its config.
            yield _bind(str(self.scratch / "empty") if ".git/" in name else os.devnull, f"{at}/{name}")

    def _layer(self, base: str, target: Path, sources: list[str], at: str) -> Overlay:
        scratch = self.scratch / str(len(self.layers))
        self.layers.append(Layer(base, target, scratch))
        return Overlay(sources, at, scratch, writable=True)

    def _can_layer(self) -> bool:
        key = (self.top, str(self.scratch.parent))
        if key not in _overlay_works and bubblewrap.can_overlay(self.top, self.scratch / "trial"):
            _overlay_works.add(key)
        return key in _overlay_works


def _bind(source: str, at: str) -> list[str]:
    return ["--ro-bind", source, at]


def _package_files(package: Path, workspace: Path, *, nested: bool) -> Iterator[list[str]]:
    """Make a package's files read-only, and put them on top where `Folder.locate` does."""
    for source in package.iterdir():
        at = workspace / source.name
        if source.is_symlink() or at.is_symlink():
            continue
        if source.is_dir() and at.is_dir():
            yield from _package_files(source, at, nested=True)
        elif not at.exists() or (nested and source.is_file() and at.is_file()):
            yield _bind(str(source), str(at))
