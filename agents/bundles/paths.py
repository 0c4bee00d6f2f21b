"""The names of files inside a bundle."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath, PureWindowsPath

from agents.bundles.limits import MAX_NAME_BYTES, MAX_PATH_BYTES
from agents.errors import Refusal

UNUSABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


def safe_path(name: str) -> str:
    """`name` as a relative POSIX path that stays inside its folder."""
    parts = PurePosixPath(name.replace("\\", "/")).parts
    path = "/".join(parts)
    if not parts or ".." in parts or PureWindowsPath(path).anchor:
        raise Refusal(f"The path {name[:200]!r} leads outside its folder. Pack the files again with relative paths.")
    if UNUSABLE.search(path):
        raise Refusal(f"The name {name[:200]!r} has a character that no file name may have. Rename it.")
    if len(path.encode()) > MAX_PATH_BYTES or any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise Refusal(f"The path {name[:80]!r}… is too long. Shorten it.")
    return path


def distinct_paths(paths: Sequence[str]) -> Iterator[str]:
    """The same paths, with a number added to each that would overwrite another, even where case is ignored."""
    taken = {str(folder) for path in paths for folder in PurePosixPath(path.casefold()).parents}
    clashes: Counter[str] = Counter()
    for path in paths:
        stem, suffix = posixpath.splitext(path)
        free = path
        while free.casefold() in taken:
            clashes[path] += 1
            free = f"{stem} ({clashes[path] + 1}){suffix}"
        taken.add(free.casefold())
        yield free
