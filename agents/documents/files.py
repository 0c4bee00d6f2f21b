"""Bytes from a file, and why there are none."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from agents.errors import Refusal

MB = 1 << 20
MAX_TEXT_BYTES = 64 * MB
CLOCK_TICK_NS = 2_000_000_000  # the coarsest timestamps of any common file system


@contextmanager
def opened(real_path: str) -> Iterator[int]:
    """A descriptor for a path whose links were resolved and checked, even if one has been swapped in since."""
    descriptor = os.open(real_path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        if sys.platform == "linux":
            reached = os.readlink(f"/proc/self/fd/{descriptor}")  # noqa: PTH115 (the hot path)
            if real_path.casefold() not in (reached.casefold(), reached.casefold().removesuffix(" (deleted)")):
                raise Refusal("it was moved while it was being opened. Try again.")
        yield descriptor
    finally:
        os.close(descriptor)


def read_bytes(real_path: str, limit: int = MAX_TEXT_BYTES) -> bytes:
    with opened(real_path) as descriptor:
        status = os.fstat(descriptor)
        check_file(status, limit)
        return os.read(descriptor, status.st_size)


def check_file(status: os.stat_result, limit: int) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise Refusal("it is a folder. List it with ls.")
    if not stat.S_ISREG(status.st_mode):
        raise Refusal("it is a pipe, socket or device, not a regular file.")
    if status.st_size > limit:
        raise Refusal(f"it is larger than the limit of {limit // MB} MB. Split it.")


def version_of(status: os.stat_result) -> tuple[int, ...]:
    """Changes whenever the file does. The time of that change comes first."""
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def had_settled(version: tuple[int, ...], read_at_ns: int) -> bool:
    """A file written just before it was read could be written again without its version changing."""
    return read_at_ns - version[0] > CLOCK_TICK_NS


@contextmanager
def explained(name: str, verb: str = "read") -> Iterator[None]:
    try:
        yield
    except (OSError, Refusal) as error:
        raise explanation(error, name, verb) from None


def explanation(error: OSError | Refusal, name: str, verb: str = "read") -> Refusal:
    """The file's name, then the cause of the failure."""
    cause = str(error)
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        cause = "there is no such file. Look for it with ls or find."
    elif isinstance(error, OSError):
        cause = f"{(error.strerror or cause).lower()}."
    return Refusal(f"Cannot {verb} {name}: {cause}")
