"""What one sandboxed command may use, all its processes together.

It is measured while the command runs, because only a cgroup could hold the sum, and Hydra may not make one.
"""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from agents.documents.files import MB

MEMORY_BYTES = 4096 * MB
TASKS = 1024  # processes and threads
WRITTEN_BYTES = 4096 * MB

_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+) kB", re.MULTILINE)
_SHARE_OF_MEMORY = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+) kB", re.MULTILINE)
_THREADS = re.compile(rb"^Threads:\s*(\d+)", re.MULTILINE)


class Quota:
    def __init__(self, scratch: Path, layers: list[Path]) -> None:
        self.report = scratch / "report"  # where bubblewrap names the sandbox's first process
        self._scratch, self._layers = scratch, layers
        self._free = shutil.disk_usage(scratch).free
        self._room = min(WRITTEN_BYTES, self._free // 2)  # what is kept is copied, so it is on disk twice

    @property
    def preamble(self) -> str:
        """For bash: what the kernel can hold between two measurements, and who goes first if memory runs out."""
        limits = f"ulimit -c 0; ulimit -u {4 * TASKS}; ulimit -f {WRITTEN_BYTES // 1024}"
        return f"{{ {limits}; echo 1000 > /proc/self/oom_score_adj; }} 2> /dev/null"

    def excess(self) -> str:
        """What the running command uses too much of, if anything."""
        statuses = self._statuses()
        if sum(_total(_THREADS, status) for status in statuses.values()) > TASKS:
            return f"it ran more than {TASKS:,} processes and threads"
        held = {process: _total(_MEMORY, status) * 1024 for process, status in statuses.items()}
        if sum(held.values()) > MEMORY_BYTES and sum(map(_share_of, held, held.values())) > MEMORY_BYTES:
            return f"it used more than {MEMORY_BYTES // MB:,} MB of memory"
        # Asking the disk is quick, but counts what others write too.
        return self.excess_of_files() if self._free - shutil.disk_usage(self._scratch).free > self._room else ""

    def excess_of_files(self) -> str:
        written = 0
        for layer in self._layers:
            for folder, _, names in os.walk(layer):
                for name in names:
                    with suppress(OSError):
                        written += os.lstat(f"{folder}/{name}").st_size
        return f"it wrote more than {self._room // MB:,} MB of files" if written > self._room else ""

    def _statuses(self) -> dict[Path, bytes]:
        """From the sandbox's own /proc, which lists its processes and no others."""
        statuses = {}
        with suppress(OSError, ValueError):  # it has not begun, or has just ended
            proc = Path(f"/proc/{json.loads(self.report.read_bytes())['child-pid']}/root/proc")
            if not proc.samefile("/proc"):  # as it is until the sandbox is built
                for process in proc.glob("[0-9]*"):
                    with suppress(OSError):
                        statuses[process] = (process / "status").read_bytes()
        return statuses


def _share_of(process: Path, held: int) -> int:
    """Forks share what their parent held. Dividing that among them is slow, and a process may forbid it."""
    try:
        return _total(_SHARE_OF_MEMORY, (process / "smaps_rollup").read_bytes()) * 1024
    except PermissionError:
        return held
    except OSError:  # it has ended
        return 0


def _total(lines: re.Pattern[bytes], report: bytes) -> int:
    return sum(map(int, lines.findall(report)))
