"""Taking packages out of a repository's tar.gz. Nothing is extracted: the hashed files are read into memory."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Iterable

from agents.bundles.paths import distinct_paths, safe_path
from agents.errors import Refusal
from agents.heads.fields import shown
from agents.registry.download import MB
from agents.registry.tree import Files, is_hashed

MAX_ARCHIVE_BYTES = 50 * MB
MAX_UNPACKED_BYTES = 250 * MB
MAX_MEMBERS = 50_000
MAX_TAKEN_BYTES = 20 * MB  # by the packages of one install
MAX_TAKEN_FILES = 5000


class Inflating(gzip.GzipFile):
    """tarfile reads an extended header whole, however long it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= MAX_TAKEN_BYTES or self.tell() > MAX_UNPACKED_BYTES:
            raise Refusal("It is too large once unpacked.")
        return super().read(size)


def read_packages(archive: bytes, folders: Iterable[str]) -> dict[str, Files]:
    """The hashed files under each of these folders of the repository."""
    try:
        with Inflating(fileobj=io.BytesIO(archive)) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            found = _take(tar, {folder: f"{safe_path(folder)}/" for folder in folders})
    except (tarfile.TarError, OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise Refusal(f"It is not a whole tar.gz ({error}).") from None
    for files in found.values():
        paths = [path for path, _ in files]
        for path, distinct in zip(paths, distinct_paths(paths), strict=True):
            if path != distinct:
                raise Refusal(f"It has two things named {shown(path)}, if letter case is ignored.")
    return {folder: dict(files) for folder, files in found.items()}


def _take(tar: tarfile.TarFile, prefixes: dict[str, str]) -> dict[str, list[tuple[str, bytes]]]:
    found: dict[str, list[tuple[str, bytes]]] = {folder: [] for folder in prefixes}
    size = count = 0
    for number, member in enumerate(tar, 1):
        if number > MAX_MEMBERS or member.offset_data + member.size > MAX_UNPACKED_BYTES:
            raise Refusal(f"It is too large: over {MAX_MEMBERS:,} entries or {MAX_UNPACKED_BYTES // MB} MB unpacked.")
        in_repository = _file_path(member).partition("/")[2]  # GitHub puts one folder on top
        for folder, prefix in prefixes.items():
            if in_repository.startswith(prefix) and is_hashed(path := in_repository.removeprefix(prefix)):
                size, count = size + member.size, count + 1
                if size > MAX_TAKEN_BYTES or count > MAX_TAKEN_FILES:
                    limits = f"{MAX_TAKEN_FILES:,} files or {MAX_TAKEN_BYTES // MB} MB"
                    raise Refusal(f"The packages are too large: over {limits} together.")
                content = tar.extractfile(member)
                assert content
                found[folder].append((path, content.read()))
    return found


def _file_path(member: tarfile.TarInfo) -> str:
    """Empty for a folder."""
    if member.isdir() and member.name == ".":
        return ""
    path = safe_path(member.name)
    if member.issym() or member.islnk():
        raise Refusal(f"{shown(path)} is a link, and only plain files are allowed.")
    if not (member.isfile() or member.isdir()) or member.issparse():
        raise Refusal(f"{shown(path)} is a device or another special file, and only plain files are allowed.")
    return path if member.isfile() else ""
