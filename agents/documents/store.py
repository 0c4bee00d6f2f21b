"""Extracted pages on disk, so that a document is parsed once for every process and restart."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from agents.documents.files import MB, version_of
from agents.documents.text import Page

FORMAT = 3  # raise it when an extractor's output changes
MAX_BYTES = 1024 * MB
SWEEP_ONE_IN = 32


@cache
def has_tesseract() -> bool:
    return shutil.which("tesseract") is not None


def entry_for(home: Path, real_path: str, status: os.stat_result) -> Path:
    key = ascii((FORMAT, has_tesseract(), real_path, version_of(status)))
    return home / "cache" / "documents" / hashlib.sha256(key.encode()).hexdigest()


def load(entry: Path) -> list[Page] | None:
    try:
        return msgspec.msgpack.decode(entry.read_bytes(), type=list[Page])
    except (OSError, msgspec.DecodeError):
        return None


def save(entry: Path, pages: list[Page]) -> None:
    with suppress(OSError):  # a full disk costs speed, not the result
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=entry.parent, delete=False) as file:
            size = file.write(msgspec.msgpack.encode(pages))
        Path(file.name).replace(entry)
        if size > MB or int(entry.name, 16) % SWEEP_ONE_IN == 0:
            sweep(entry.parent)


def sweep(folder: Path, keep_bytes: int = MAX_BYTES) -> None:
    entries = [(path.stat(), path) for path in folder.iterdir()]
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
        keep_bytes -= status.st_size
        if keep_bytes < 0:
            path.unlink(missing_ok=True)
