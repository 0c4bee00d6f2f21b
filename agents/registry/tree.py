"""A package's files, and TAO's tree hash of them."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

Files = Mapping[str, bytes]  # by their path in the package

UNHASHED_FOLDERS = {"local", "backups", ".git", "__pycache__", ".pytest_cache"}


def is_hashed(path: str) -> bool:
    *folders, name = path.split("/")
    is_state = name.endswith(".json") and "_state." in name.removesuffix(".json")
    return not (is_state or name.endswith(".log") or UNHASHED_FOLDERS.intersection(folders))


def tree_hash(files: Files) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(is_hashed, files)):
        digest.update(b"%s\0%s\0" % (path.encode(), files[path]))
    return digest.hexdigest()


def digests_of(files: Files) -> dict[str, str]:
    """Unlike the tree hash, these leave no doubt about where one file ends and the next begins."""
    return {path: hashlib.sha256(files[path]).hexdigest() for path in sorted(files)}


def is_script(path: str, content: bytes) -> bool:
    """These are made executable. An archive's own modes are not hashed, so they count for nothing."""
    return content.startswith(b"#!") or bool(re.search(r"^scripts/.*(?<!\.md)$|\.(sh|py)$", path))


def hashed_paths(folder: Path) -> Iterator[str]:
    """What the hash covers in a folder on disk. A link is listed, and never followed."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in UNHASHED_FOLDERS]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from filter(is_hashed, (Path(parent, name).relative_to(folder).as_posix() for name in names + links))
