"""Run a command within limits of time and output, and leave none of its processes behind."""

import asyncio
import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from agents.documents.files import MB
from agents.errors import Refusal

T = TypeVar("T")

KEPT_BYTES = 200_000
MAX_OUTPUT_BYTES = 64 * MB
COMMANDS_AT_ONCE = min(64, 8 * (os.cpu_count() or 1))  # more would leave the engine no processor
CHECK_SECONDS = 0.05

_threads = ThreadPoolExecutor(COMMANDS_AT_ONCE, "hydra-shell")


@dataclass
class Outcome:
    tail: bytearray = field(default_factory=bytearray)
    printed: int = 0
    code: int = 0
    stopped: str = ""  # why it was killed

    def take_from(self, pipe: int) -> bool:
        """False at the end of the pipe."""
        with suppress(BlockingIOError):
            chunk = os.read(pipe, MB)
            self.printed += len(chunk)
            self.tail += chunk
            del self.tail[:-KEPT_BYTES]
            return bool(chunk)
        return True


async def in_turn(work: Callable[[threading.Event], T], waits: list[float]) -> T:
    """Do a command's blocking work in a thread. Cancelling sets the event, and waits for the work to tidy up."""
    asked, cancelled = time.monotonic(), threading.Event()

    def begin() -> T:
        waits.append(time.monotonic() - asked)
        return work(cancelled)

    job = _threads.submit(begin)
    result = asyncio.wrap_future(job)
    try:
        return await asyncio.shield(result)
    except asyncio.CancelledError:
        cancelled.set()
        if not job.cancel():
            await asyncio.wait([result])
        raise


def run(
    command: Sequence[str],
    cwd: str,
    environment: Mapping[str, str],
    seconds: float,
    cancelled: threading.Event,
    excess: Callable[[], str] = str,
    pass_fds: Sequence[int] = (),
) -> Outcome:
    """`excess` says what the command uses too much of, if anything."""
    try:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=pass_fds,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Refusal(f"The command could not be started: {error}.") from None
    assert process.stdout
    outcome, pipe, deadline = Outcome(), process.stdout.fileno(), time.monotonic() + seconds
    os.set_blocking(pipe, False)
    with process:
        try:
            while not outcome.stopped and _is_running_after_a_moment(process, pipe, outcome):
                if cancelled.is_set() or not threading.main_thread().is_alive():  # an exiting Python waits for us
                    outcome.stopped = "it was stopped"
                elif outcome.printed > MAX_OUTPUT_BYTES:
                    outcome.stopped = f"it printed more than {MAX_OUTPUT_BYTES // MB} MB"
                elif time.monotonic() > deadline:
                    outcome.stopped = f"it timed out after {seconds:g} seconds"
                else:
                    outcome.stopped = excess()
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        outcome.take_from(pipe)
    outcome.code = process.returncode
    return outcome


def _is_running_after_a_moment(process: subprocess.Popen[bytes], pipe: int, outcome: Outcome) -> bool:
    # The end of the pipe says nothing: a background process may hold it, or the command may close it early.
    until = time.monotonic() + CHECK_SECONDS
    with selectors.PollSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while (left := until - time.monotonic()) > 0 and selector.select(left) and outcome.take_from(pipe):
            pass
    with suppress(subprocess.TimeoutExpired):
        process.wait(max(until - time.monotonic(), 0))
    return process.returncode is None
