"""Files kept in the database, so that workers that share no disk can fetch them."""

import hashlib
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

import msgspec
from django.conf import settings
from django.utils import timezone

from agents.bundles.limits import check_totals
from agents.bundles.models import Bundle, Chunk
from agents.bundles.paths import distinct_paths, safe_path
from agents.errors import Refusal

CHUNK_BYTES = 1024**2
# One write holds at most about this much, so SQLite's lock is free again within milliseconds.
BATCH_BYTES = 4 * CHUNK_BYTES
BATCH_CHUNKS = 200


class StoredFile(msgspec.Struct, frozen=True, array_like=True):
    path: str
    size: int
    executable: bool
    chunks: tuple[str, ...]


NewFile = tuple[str, IO[bytes] | Path] | tuple[str, IO[bytes], bool]


def store_bundle(files: Iterable[NewFile], beside: Sequence[StoredFile] = ()) -> str:
    """Store `(path, content)` pairs, after the already stored files `beside`, and return a new id.

    A `Path` keeps its executable bit; a stream may give it as a third item. Call this outside a transaction.
    """
    stored = list(beside)
    writer = ChunkWriter(sum(file.size for file in stored))
    for name, content, *executable in files:
        check_totals(len(stored) + 1, writer.total)
        path, before = safe_path(name), writer.total
        if isinstance(content, Path):
            executable = [bool(content.stat().st_mode & 0o100)]
            with content.open("rb") as stream:
                chunks = writer.write(stream)
        else:
            chunks = writer.write(content)
        stored.append(StoredFile(path, writer.total - before, any(executable), chunks))
    writer.flush()
    paths = distinct_paths([file.path for file in stored])
    manifest = [msgspec.structs.replace(file, path=path) for file, path in zip(stored, paths, strict=True)]
    return Bundle.objects.create(manifest=msgspec.to_builtins(manifest)).pk


def copy_bundle(bundle_id: str) -> str:
    """The same files under a new id, and so in a folder of their own. No content is copied."""
    return store_bundle((), beside=bundle_files(bundle_id))


def bundle_files(bundle_id: str) -> list[StoredFile]:
    bundle = Bundle.objects.filter(pk=bundle_id)
    if not bundle.update(used=timezone.now()):  # this keeps the cleaner away while the caller uses its chunks
        raise Refusal("Those files are no longer stored. Upload them again.")
    return msgspec.convert(bundle.get().manifest, list[StoredFile])


def bundles_root() -> Path:
    return Path(settings.HYDRA_HOME) / "bundles"


def bundle_folder(bundle_id: str) -> Path:
    """The bundle's folder on this machine. It appears whole or not at all, and is never fetched twice."""
    if not re.fullmatch("[0-9a-f]{32}", bundle_id):
        raise Refusal(f"{bundle_id[:80]!r} is not the id of stored files.")
    folder = bundles_root() / bundle_id
    if not folder.is_dir():
        files = bundle_files(bundle_id)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            fetched = Path(scratch, "files")
            write_files(files, fetched)
            try:
                fetched.rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another worker got there first
                    raise
    return folder


def write_files(files: Sequence[StoredFile], folder: Path) -> None:
    folder.mkdir()
    contents = read_chunks(files)
    for file in files:
        path = folder / file.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as stream:
            stream.writelines(next(contents) for _ in file.chunks)
        if file.executable:
            path.chmod(0o755)


def read_chunks(files: Sequence[StoredFile]) -> Iterator[bytes | memoryview]:
    digests = [digest for file in files for digest in file.chunks]
    for start in range(0, len(digests), 32):
        batch = digests[start : start + 32]
        found = dict(Chunk.objects.filter(pk__in=batch).values_list("pk", "data"))
        yield from (found[digest] for digest in batch)


class ChunkWriter:
    def __init__(self, total: int) -> None:
        self.total = self.flushed = total
        self.waiting: dict[str, Chunk] = {}

    def write(self, stream: IO[bytes]) -> tuple[str, ...]:
        digests = []
        while data := stream.read(CHUNK_BYTES):
            self.total += len(data)
            check_totals(0, self.total)
            digest = hashlib.sha256(data).hexdigest()
            digests.append(digest)
            self.waiting[digest] = Chunk(digest=digest, data=data)
            if self.total - self.flushed >= BATCH_BYTES or len(self.waiting) >= BATCH_CHUNKS:
                self.flush()
        return tuple(digests)

    def flush(self) -> None:
        # In one order, so that two uploads of the same files cannot deadlock on PostgreSQL.
        chunks = [self.waiting[digest] for digest in sorted(self.waiting)]
        Chunk.objects.bulk_create(chunks, update_conflicts=True, unique_fields=["digest"], update_fields=["used"])
        self.waiting, self.flushed = {}, self.total
