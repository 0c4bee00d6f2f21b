"""The files that a mission may touch. Every path from a model or a person is checked here."""

import heapq
import os
import posixpath
import stat
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from agents.documents.files import explanation
from agents.documents.reader import read_text
from agents.documents.text import Text
from agents.errors import Refusal
from agents.workspace.globs import Glob, Ignores, is_ignored, with_gitignore
from agents.workspace.rules import is_secret, refuse_keys

LOCAL = "local"  # the one writable folder of a package
MAX_PATH = 4096
SECRET = "may hold a secret"
NO_FOLDER = "This mission has no workspace. Launch it with a workspace or with uploaded files."


class Outline(Struct, frozen=True):
    source: str
    chars: int
    total_lines: int
    blank_pages: tuple[int, ...]
    spans: list[tuple[int, int]]


class LeftOut(Struct, frozen=True):
    name: str
    why: str


class Place(Struct, frozen=True):
    """A checked path."""

    name: str  # normalised, relative to `base`, and empty for the base itself
    real: str  # absolute, without links
    base: str  # the workspace or a package
    status: os.stat_result | None = None  # None if nothing is there, or nobody has looked

    @property
    def is_folder(self) -> bool:
        return self.status is not None and stat.S_ISDIR(self.status.st_mode)


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Folder:
    """A workspace, with the folders of package heads (`mounts`) laid over it. `root` is None without a workspace."""

    def __init__(self, root: Path | None, *, home: Path, mounts: Iterable[Path] = ()) -> None:
        self.root = root.resolve() if root else None
        self.home = home.resolve()
        # A head whose folder holds the workspace is a project's own, and the workspace stays writable.
        own = () if self.root is None or self.home in self.root.parents else (self.root, *self.root.parents)
        self.mounts = tuple(str(mount) for mount in (Path(mount).resolve() for mount in mounts) if mount not in own)
        self.bases = tuple(dict.fromkeys([*([str(self.root)] if self.root else []), *self.mounts]))
        self._hidden = {base: self._hidden_from(base) for base in self.bases}

    def _hidden_from(self, base: str) -> tuple[str, ...]:
        # An upload or a package is a folder of its own, two levels down in the data folder.
        is_own = self.home in Path(base).parents[1:] and not within(base, str(self.home / "cache"))
        return tuple(f"{path}/".casefold() for path in ("/proc", "/sys", *([] if is_own else [self.home])))

    def is_hidden(self, base: str, real: str) -> bool:
        if (real + "/").casefold().startswith(self._hidden[base]):
            return True
        return real != base and is_secret(real[base.rfind("/") + 1 :])  # the base's name counts: it may be `.git`

    def resolve(self, path: str) -> Path:
        return Path(self.locate(path).real)

    def locate(self, path: str) -> Place:
        """Where both have the path, a package's scripts and rails win, and so do the workspace's top-level files."""
        places = self.layers(path)
        if len(places) == 1:
            return places[0]
        nested = "/" in places[0].name
        for place in reversed(places) if nested else places:
            if place.status:
                return place
        return places[-1] if within(places[0].name, LOCAL) else places[0]

    def layers(self, path: str) -> list[Place]:
        """What a path names in the workspace and in each package."""
        if not self.bases:
            raise Refusal(NO_FOLDER)
        if "\0" in path or len(path) > MAX_PATH:
            raise Refusal("That is not a valid path.")
        name = posixpath.normpath(path)
        if name.startswith("/"):
            for spelling in (name, os.path.realpath(name)):
                for base in reversed(self.bases):
                    if within(spelling, base):
                        return [self._place(base, spelling[len(base) :].lstrip("/"))]
        if name.startswith("/") or within(name, ".."):
            raise Refusal(f"{path} is outside the workspace. Use a path relative to it.")
        return [self._place(base, "" if name == "." else name) for base in self.bases]

    def _place(self, base: str, name: str) -> Place:
        whole = real = f"{base.rstrip('/')}/{name}" if name else base
        status, reached = None, base.rstrip("/")
        try:
            for part in name.split("/"):  # quicker than realpath, which starts from the top of the disk
                reached += "/" + part
                status = os.lstat(reached)
                if stat.S_ISLNK(status.st_mode):
                    real = os.path.realpath(whole)
                    status = os.lstat(real)
                    break
        except (OSError, UnicodeEncodeError):
            status = None
        if not within(real, base):
            raise Refusal(f"{name} is a link that leads outside the workspace.")
        if self.is_hidden(base, real) or (real != whole and self.is_hidden(base, whole)):
            raise Refusal(f"{name or '.'} is off limits: no tool may see credentials, keys or Hydra's own data.")
        return Place(name, real, base, status)

    async def text(self, place: Place, *, raw: bool = False) -> Text:
        try:
            return await read_text(place.real, place.status or os.lstat(place.real), self.home, refuse_keys, raw=raw)
        except (OSError, Refusal) as error:
            raise explanation(error, place.name or ".") from None

    async def outline(self, path: str, line_budget_chars: int) -> Outline | None:
        """None if `path` names no file of this folder. Raises Refusal if it names one that cannot be read."""
        try:
            place = self.locate(path)
        except Refusal:
            return None
        if place.status is None or place.is_folder:
            return None
        text = await self.text(place)
        return Outline(place.name, len(text.body), text.total_lines, text.blank_pages, text.spans(line_budget_chars))

    def walk(self, path: str = "", glob: str = "", left_out: list[LeftOut] | None = None) -> Iterator[str]:
        """The workspace's files under `path`, sorted. `glob` is relative to `path`, and `*` stops at a slash.

        Whatever the glob reaches but the walk passes over is added to `left_out`.
        """
        if glob.startswith("/"):
            glob = self.layers(glob)[0].name
        return (place.name for place in self._files(self.layers(path)[0], Glob.parse(glob), left_out))

    def files(self, path: str = "", glob: str = "") -> Iterator[Place]:
        """Like `walk`, with the packages' files too."""
        walks = [self._files(start, Glob.parse(glob)) for start in self.layers(path)]
        if len(walks) == 1:
            return walks[0]
        merged = heapq.merge(*walks, key=lambda place: place.name)
        return (self.locate(name) for name, _ in groupby(place.name for place in merged))

    def entries(self, folder: Place) -> list[tuple[str, Place]]:
        """What a tool may see in a folder, sorted. The name of a folder ends with a slash."""
        return [(name, place) for name, place in self._listing(folder) if isinstance(place, Place)]

    def _listing(self, folder: Place) -> list[tuple[str, Place | LeftOut]]:
        prefix = folder.name and folder.name + "/"
        with os.scandir(folder.real) as listing:
            found = [self._entry(folder.base, prefix, entry) for entry in listing]
        return sorted(found, key=lambda pair: pair[0])

    def _entry(self, base: str, prefix: str, entry: os.DirEntry[str]) -> tuple[str, Place | LeftOut]:
        name, path = entry.name, prefix + entry.name
        try:
            name += "/" * entry.is_dir()
            name.encode()  # a model could not ask for a name that is not Unicode
            if not entry.is_symlink() and self.is_hidden(base, entry.path):
                return name, LeftOut(prefix + name, SECRET)
            if entry.is_dir() or entry.is_file():
                return name, self._place(base, path) if entry.is_symlink() else Place(path, entry.path, base)
        except UnicodeEncodeError:
            return name, LeftOut(os.fsencode(path).decode(errors="replace"), "its name is not UTF-8")
        except (Refusal, OSError):
            pass
        return name, LeftOut(prefix + name, "not a regular file, or a link to one that may be read")

    def _files(self, start: Place, glob: Glob, left_out: list[LeftOut] | None = None) -> Iterator[Place]:
        if not start.is_folder:
            yield from [start] if start.status and stat.S_ISREG(start.status.st_mode) else []
            return
        stack = [self._children(start, glob, self._ignores_above(start))]
        while stack:
            for child in stack[-1]:
                if isinstance(child, Place):
                    yield child
                elif isinstance(child, LeftOut):
                    if left_out is not None:
                        left_out.append(child)
                else:
                    stack.append(self._children(*child))
                    break
            else:
                stack.pop()

    def _children(
        self, folder: Place, glob: Glob, ignores: Ignores
    ) -> Iterator[Place | LeftOut | tuple[Place, Glob, Ignores]]:
        """Of what the glob reaches: files, what is left out, and folders to go into."""
        prefix = folder.name and folder.name + "/"
        ignores = with_gitignore(ignores, folder.real, prefix)
        try:
            listing = self._listing(folder)
        except OSError as error:
            yield LeftOut(prefix or "./", f"cannot be listed: {error.strerror}")
            return
        for name, place in listing:
            rest = glob.inside(name[:-1]) if name.endswith("/") else None
            if name.casefold() in (".git", ".git/") or not (rest.patterns if rest else glob.matches(name)):
                continue
            if isinstance(place, LeftOut):
                yield place
            elif is_ignored(ignores, prefix + name):
                yield LeftOut(prefix + name, "listed in .gitignore")
            elif not rest:
                yield place
            elif not place.status:  # only a link has a status here, and its files are listed where they really are
                yield place, rest, ignores

    def _ignores_above(self, start: Place) -> Ignores:
        ignores: Ignores = ()
        prefix = ""
        for part in filter(None, start.name.split("/")):
            ignores = with_gitignore(ignores, f"{start.base}/{prefix}".rstrip("/"), prefix)
            prefix += part + "/"
            if is_ignored(ignores, prefix):  # whoever names an ignored folder wants what is in it
                ignores = ()
        return ignores
