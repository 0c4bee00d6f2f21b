"""Room for connections among the files that a process may hold open."""

import os
import sys
from pathlib import Path

from agents.llm.limits.width import WIDEST


def most_connections() -> int:
    """Raises the open-file limit as far as is useful and allowed, and leaves half of it for everything else."""
    if sys.platform == "win32":
        return WIDEST
    import fcntl
    import resource

    wanted = 8 * WIDEST
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        soft = wanted if hard < 0 else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    most = soft // 2 if soft > 0 else sys.maxsize
    # Linux halts a thread for some 10 ms each time that it doubles the table of descriptors, so grow it once, now.
    with Path(os.devnull).open() as any_file:
        os.close(fcntl.fcntl(any_file, fcntl.F_DUPFD_CLOEXEC, min(most, 2 * WIDEST)))
    return most
