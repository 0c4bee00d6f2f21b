"""Unpacking zips, and leaving out what an operating system adds to a folder."""

import io
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import IO, cast

from agents.bundles.limits import check_totals
from agents.bundles.paths import safe_path
from agents.errors import Refusal

CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git"}
CLUTTER_PREFIXES = ("._", "~$")  # macOS resource forks, Office lock files
MAX_RATIO = 200  # text packs about 5 to 1, repetitive logs about 50
ANY_RATIO_BYTES = 100 * 1024**2
ENCRYPTED, NAMED_IN_UTF8 = 0x1, 0x800
MADE_ON_UNIX = (3, 19)

Unpacked = Iterator[tuple[str, IO[bytes], bool]]


def unpack(files: Iterable[tuple[str, IO[bytes]]]) -> Unpacked:
    """What `store_bundle` should keep of an upload. A zip inside a folder or another zip stays a file."""
    for name, stream in files:
        path = safe_path(name)
        if is_clutter(path):
            continue
        if path.lower().endswith(".zip") and "/" not in path:
            yield from unzip(path, stream)
        else:
            yield path, stream, False


def is_clutter(path: str) -> bool:
    return any(part in CLUTTER or part.startswith(CLUTTER_PREFIXES) for part in path.split("/"))


def unzip(name: str, stream: IO[bytes]) -> Unpacked:
    """The zip's files, in a folder named after it unless they are all in one folder already."""
    try:
        with zipfile.ZipFile(stream) as archive:
            members = checked_members(archive, packed_size=stream.seek(0, 2))
            tops = {path.partition("/")[:2] for path, _ in members}
            folder = "" if len(tops) == 1 else PurePosixPath(name).stem + "/"
            for path, member in members:
                with Member(archive, member) as content:
                    yield folder + path, content, bool(member.external_attr >> 16 & stat.S_IXUSR)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise Refusal(f"{name} is not a whole zip file ({error}). Pack it again.") from error
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from refusal


def checked_members(archive: zipfile.ZipFile, packed_size: int) -> list[tuple[str, zipfile.ZipInfo]]:
    # zipfile never gives more than a member's declared size, so these sums can be trusted.
    size = sum(member.file_size for member in archive.infolist())
    check_totals(len(archive.infolist()), size)
    if size > max(ANY_RATIO_BYTES, packed_size * MAX_RATIO):
        raise Refusal(f"It would unpack to over {MAX_RATIO} times its size. Upload the files themselves.")
    named = [(safe_path(_name(m)), m) for m in archive.infolist() if not m.filename.endswith(("/", "\\"))]
    members = [(path, member) for path, member in named if not is_clutter(path)]
    for path, member in members:
        if member.flag_bits & ENCRYPTED:
            raise Refusal(f"{path} is encrypted. Pack it again without a password.")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise Refusal(f"{path} is a link. Pack it again with the file itself, or without it.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others inflate without bound
            raise Refusal(f"{path} is packed by an unusual method. Pack it again with the standard one, Deflate.")
    if not members:
        raise Refusal("It holds no files.")
    return members


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then takes them for DOS's."""
    is_stated = member.flag_bits & NAMED_IN_UTF8 or member.filename != member.orig_filename  # by an extra field
    if member.create_system in MADE_ON_UNIX and not is_stated:
        return member.filename.encode("cp437").decode(errors="replace")
    return member.filename


class Member(io.BufferedReader):
    """A file in a zip. Damage shows only as it is read, which happens in the caller."""

    def __init__(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        super().__init__(cast(io.RawIOBase, archive.open(member)))

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            return super().read(size)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise Refusal(f"{self.name} is damaged inside its zip. Pack it again.") from error
