"""Room for connections among the files that a process may hold open."""

import fcntl
import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

from agents.llm.limits.width import WIDEST


def allow_open_files(wanted: int) -> int:
    """Raises the limit towards `wanted`, as far as the system lets it, and returns it: negative if there is none."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def most_connections() -> int:
    """Half of the open files that are useful and allowed, which leaves half for everything else."""
    allowed = allow_open_files(8 * WIDEST)
    most = allowed // 2 if allowed > 0 else sys.maxsize
    # Linux halts a thread for some 10 ms each time that it doubles the table of descriptors, so grow it once, now.
    with Path(os.devnull).open() as any_file:
        os.close(fcntl.fcntl(any_file, fcntl.F_DUPFD_CLOEXEC, min(most, 2 * WIDEST)))
    return most
