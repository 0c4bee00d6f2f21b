"""What a sandbox must hide in a folder: whatever `read` refuses as secret."""

import asyncio
import os
import stat
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct, field

from agents.documents.files import MAX_TEXT_BYTES, MB, explained, opened, read_bytes, version_of
from agents.documents.formats import BINARY_KINDS, MAX_DOCUMENT_BYTES, extract, kind_of
from agents.documents.pool import EXTRACT_SECONDS, EXTRACTORS, SEARCHERS
from agents.documents.sharing import UnderWay
from agents.errors import Refusal
from agents.workspace.folder import Folder, within
from agents.workspace.rules import holds_key, is_protected, is_secret
from agents.workspace.shell.bubblewrap import output_of

SURVEY_SECONDS = 120
OVERLAP = 2048  # a key's header may lie across two blocks


Version = tuple[int, ...]


class Survey(Struct):
    """Paths relative to the folder."""

    hidden_files: set[str] = field(default_factory=set)
    hidden_folders: set[str] = field(default_factory=set)
    protected: list[str] = field(default_factory=list)
    hides_history: bool = False
    documents: dict[str, Version] = field(default_factory=dict)  # compressed, so a key shows only once extracted


_walks = UnderWay[Survey]()  # agents that ask at the same time share one walk of the tree


async def survey(folder: Folder) -> dict[str, Survey]:
    walk = partial(SEARCHERS.run, SURVEY_SECONDS, _survey, folder)
    with explained("the workspace for secrets", "check"):
        surveys = {base: await _walks.join((folder.home, base), partial(walk, base)) for base in folder.bases}
    for base, found in surveys.items():
        for name, version in found.documents.items():
            verdict = _verdict_on(f"{base}/{name}", version)
            with suppress(Refusal, OSError):
                if verdict.result() if verdict.done() else await asyncio.shield(asyncio.wrap_future(verdict)):
                    found.hidden_files.add(name)
    return surveys


@lru_cache(maxsize=20_000)
def _verdict_on(real: str, version: Version) -> Future[bool]:
    return EXTRACTORS.submit(EXTRACT_SECONDS, _document_has_key, real)


# The rest runs in workers.


def _document_has_key(real: str) -> bool:
    return holds_key("\n".join(page.text for page in extract(kind_of(real), read_bytes(real, MAX_DOCUMENT_BYTES))))


def _survey(folder: Folder, base: str) -> Survey:
    found, pending, histories = Survey(), [base], []
    skip = len(base.rstrip("/")) + 1
    while pending:
        directory = pending.pop()
        try:
            entries = list(os.scandir(directory))
        except OSError:
            found.hidden_folders.add(directory[skip:])
            continue
        for entry in entries:
            name = entry.path[skip:]
            with suppress(FileNotFoundError):
                if entry.is_symlink():
                    real = os.path.realpath(entry.path)
                    if folder.is_hidden(base, entry.path) and within(real, base) and entry.is_file():
                        found.hidden_files.add(real[skip:])
                elif entry.is_dir() and folder.is_hidden(base, entry.path):
                    found.hidden_folders.add(name)
                elif not entry.is_dir() and (folder.is_hidden(base, entry.path) or _is_unsafe(entry)):
                    found.hidden_files.add(name)
                else:
                    if is_protected(entry.name):
                        found.protected.append(name)
                    if entry.name == "objects" and Path(directory, "HEAD").is_file():
                        histories.append(name)
                    elif entry.is_dir():
                        pending.append(entry.path)
                    elif kind_of(name) in BINARY_KINDS:
                        found.documents[name] = version_of(entry.stat())
    secrets = frozenset(name.rpartition("/")[2] for name in found.hidden_files if ".git/" not in name)
    for name in histories:
        objects = Path(base, name)
        version = tuple(sorted(path.lstat().st_mtime_ns for path in (objects, *objects.glob("*"))))
        if _remembers_secrets(str(objects.parent), version, secrets):
            found.hidden_folders.add(name)
            found.hides_history = True
    found.hidden_files = {name for name in found.hidden_files if found.hidden_folders.isdisjoint(_parents(name))}
    return found


def _parents(name: str) -> list[str]:
    return [str(parent) for parent in Path(name).parents]


def _is_unsafe(entry: os.DirEntry[str]) -> bool:
    status = entry.stat(follow_symlinks=False)
    # A socket or a pipe would be a way out of the sandbox.
    return not stat.S_ISREG(status.st_mode) or _has_key(entry.path, version_of(status))


@lru_cache(maxsize=500_000)
def _has_key(real: str, version: Version) -> bool:
    try:
        with opened(real) as descriptor:
            text, left = "", MAX_TEXT_BYTES
            while left > 0 and (block := os.read(descriptor, MB)):
                left -= len(block)
                # Without its zero bytes, a key in UTF-16 is a key in ASCII.
                text = text[-OVERLAP:] + block.replace(b"\0", b"").decode("latin-1")
                if holds_key(text):
                    return True
    except PermissionError:
        return False  # nor can the command read it
    except Refusal:
        return True
    return False


@lru_cache(maxsize=1000)
def _remembers_secrets(git_folder: str, version: Version, secret_names: frozenset[str]) -> bool:
    """Whether `git show` could print a secret file. Git runs in a sandbox, as the repository may be a stranger's."""
    listing = output_of(
        ["--ro-bind", git_folder, "/repository"],
        *("git", "--git-dir=/repository", "rev-list", "--objects", "--all", "--reflog", "--indexed-objects"),
    )
    if listing is None:
        return True
    paths = {line.partition(" ")[2] for line in os.fsdecode(listing).splitlines()}
    return any(is_secret(path) or path.rpartition("/")[2] in secret_names for path in paths)
