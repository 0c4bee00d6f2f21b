"""Worker processes for jobs that may crash, hang or hog the interpreter. A job that does so loses only itself.

Workers are fresh interpreters, not forks, and never import the program's main module, so any thread may start one.
"""

import asyncio
import faulthandler
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from agents.errors import Refusal

T = TypeVar("T")

MEMORY_LIMIT = 4 << 30
EXTRACT_SECONDS = 90
IDLE_SECONDS = 600
PR_SET_PDEATHSIG = 1


class Overran(Refusal):
    """A job was stopped at its time limit."""


def overran(seconds: float) -> Overran:
    return Overran(f"it took longer than the limit of {seconds:g} seconds.")


@dataclass
class _Job:
    request: bytes
    seconds: float
    future: Future[Any] = field(default_factory=Future)
    worker: subprocess.Popen[bytes] | None = None
    started: float = 0


class Pool:
    def __init__(self, size: int = max(2, min(8, os.cpu_count() or 1))) -> None:
        self.size = size
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._lock = threading.Lock()
        self._threads = self._unfinished = 0

    def submit(self, seconds: float, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Call a module-level function in a worker. The time limit starts when the job does."""
        return self._enqueue(seconds, function, arguments).future

    def _enqueue(self, seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> _Job:
        job = _Job(pickle.dumps((seconds, function, arguments)), seconds)
        with self._lock:
            self._unfinished += 1
            if self._threads < min(self.size, self._unfinished):
                self._threads += 1
                threading.Thread(target=self._feed, name="hydra-pool", daemon=True).start()
        self._jobs.put(job)
        return job

    async def run(
        self, seconds: float, function: Callable[..., T], *arguments: Any, waits: list[float] | None = None
    ) -> T:
        """Like `submit`, and cancelling it kills the job. Its time in the queue is added to `waits`."""
        asked, job = time.monotonic(), self._enqueue(seconds, function, arguments)
        try:
            result: T = await asyncio.wrap_future(job.future)
        except asyncio.CancelledError:
            job.future.cancel()
            with self._lock:
                if job.worker:
                    job.worker.kill()
                    job.worker = None
            raise
        finally:
            if waits is not None and job.started:
                waits.append(job.started - asked)
        return result

    def _feed(self) -> None:
        """Each thread keeps one worker, which it starts when needed and lets go when idle."""
        worker = None
        while True:
            try:
                job = self._jobs.get(timeout=IDLE_SECONDS if worker else None)
            except Empty:
                _stop(worker)
                worker = None
                continue
            outcome: Any = None
            if wanted := job.future.set_running_or_notify_cancel():
                job.started = time.monotonic()
                try:
                    job.worker = worker = worker if worker and worker.poll() is None else _start(replacing=worker)
                    outcome = _exchange(worker, job.request)
                except Exception as error:
                    job.worker = None
                    outcome = _failure(error, job.seconds, time.monotonic() - job.started)
            with self._lock:
                lost, job.worker = job.worker is None, None
                self._unfinished -= 1
            if wanted:
                if lost:
                    _stop(worker)
                    worker = None
                (job.future.set_exception if isinstance(outcome, Exception) else job.future.set_result)(outcome)
            del job, outcome


EXTRACTORS = Pool()
SEARCHERS = Pool(8)  # apart and wide, so that a quick search queues behind neither a scan nor a slow search


def _start(replacing: subprocess.Popen[bytes] | None) -> subprocess.Popen[bytes]:
    _stop(replacing)
    # -P keeps the current folder, which may be a stranger's repository, off the import path.
    paths = [str(Path(__file__).parents[2]), *filter(os.path.isabs, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OMP_THREAD_LIMIT": "1"},
        start_new_session=True,  # Ctrl-C is the parent's to handle
    )


def _exchange(worker: subprocess.Popen[bytes], request: bytes) -> Any:
    assert worker.stdin and worker.stdout
    worker.stdin.write(request)
    worker.stdin.flush()
    return pickle.load(worker.stdout)


def _failure(error: Exception, limit: float, elapsed: float) -> Refusal:
    if isinstance(error, OSError):
        return Refusal(f"no worker process could be started ({error.strerror}). Try again.")
    if elapsed >= limit:
        return overran(limit)
    return Refusal("it crashed the reader, so it is probably corrupt. Save it again.")


def _stop(worker: subprocess.Popen[bytes] | None) -> None:
    if worker:
        with suppress(OSError), worker:
            worker.kill()


def die_with_parent() -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def serve() -> None:
    """A worker's life: answer jobs until the parent closes the pipe."""
    die_with_parent()
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the pipe
    while True:
        seconds, function, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)  # fires even while C code holds the interpreter
        try:
            outcome = function(*arguments)
        except MemoryError:
            outcome = Refusal(f"it needs more than the limit of {MEMORY_LIMIT >> 30} GB of memory.")
        except Exception as error:
            outcome = error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(outcome, answers)
        answers.flush()
        del outcome, arguments
