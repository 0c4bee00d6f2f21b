"""Run a command within limits of time and output, and leave none of its processes behind."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agents.documents.files import MB
from agents.errors import Refusal

KEPT_BYTES = 200_000
MAX_OUTPUT_BYTES = 64 * MB


@dataclass
class Outcome:
    tail: bytearray = field(default_factory=bytearray)
    printed: int = 0
    code: int = 0
    stopped: str = ""  # why it was killed

    def take_from(self, pipe: int) -> bool:
        """False if there was nothing to take."""
        try:
            chunk = os.read(pipe, MB)
        except BlockingIOError:
            return False
        self.printed += len(chunk)
        self.tail += chunk
        del self.tail[:-KEPT_BYTES]
        return bool(chunk)


async def run(command: Sequence[str], cwd: str, environment: Mapping[str, str], seconds: float) -> Outcome:
    try:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Refusal(f"The command could not be started: {error}.") from None
    assert process.stdout
    loop, outcome, pipe = asyncio.get_running_loop(), Outcome(), process.stdout.fileno()
    os.set_blocking(pipe, False)
    loop.add_reader(pipe, lambda: outcome.take_from(pipe) or loop.remove_reader(pipe))
    started = loop.time()
    try:
        # The end of the pipe says nothing: a background process may hold it, or the command may close it early.
        while process.poll() is None and not outcome.stopped:
            await asyncio.sleep(min(0.05, max(0.002, (loop.time() - started) / 10)))
            if outcome.printed > MAX_OUTPUT_BYTES:
                outcome.stopped = f"it printed more than {MAX_OUTPUT_BYTES // MB} MB"
            elif loop.time() - started > seconds and process.poll() is None:
                outcome.stopped = f"it timed out after {seconds:g} seconds"
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        loop.remove_reader(pipe)
        outcome.take_from(pipe)
        process.stdout.close()
        outcome.code = await asyncio.to_thread(process.wait) if process.poll() is None else process.returncode
    return outcome
