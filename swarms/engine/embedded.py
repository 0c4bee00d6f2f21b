"""Running this process's engine, and the Celery worker that wakes it, beside whatever else the process does."""

import gc
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from swarms.engine import wakeups
from swarms.engine.background import in_background

if TYPE_CHECKING:
    from swarms.engine.worker import Engine

LOCK_RETRY_SECONDS = 0.2
HAND_BACK_SECONDS = 1.5


class Host:
    def __init__(self) -> None:
        self.engine: Engine | None = None
        self.stopped = threading.Event()
        self.changing = threading.Lock()
        # Without Redis the lanes are this process's own, so only one engine may run on a data folder.
        self.lock = FileLock(settings.HYDRA_HOME / "engine.lock", thread_local=False)

    def run(self) -> None:
        while not (settings.HYDRA_REDIS_URL or self._take_lock()):
            if self.stopped.wait(LOCK_RETRY_SECONDS):
                return
        with self.changing:
            if self.stopped.is_set():
                self.lock.release()
                return
            self.engine = _launch(alone=not settings.HYDRA_REDIS_URL and connection.vendor == "sqlite")
        _start_celery()

    def stop(self) -> None:
        self.stopped.set()
        with self.changing:
            engine, self.engine = self.engine, None
            if engine:
                with suppress(TimeoutError):  # its leases run out by themselves
                    in_background(engine.stop()).result(HAND_BACK_SECONDS)
                self.lock.release()

    def _take_lock(self) -> bool:
        with suppress(Timeout):
            return bool(self.lock.acquire(blocking=False))
        return False


_host: Host | None = None


def start_engine() -> None:
    """Return at once. The engine starts as soon as no other process runs one on this data folder."""
    global _host
    if _host is None:
        _host = Host()
        threading.Thread(target=_host.run, name="hydra-engine", daemon=True).start()


def stop_engine() -> None:
    global _host
    host, _host = _host, None
    if host:
        host.stop()


def running_engine() -> "Engine | None":
    return _host.engine if _host else None


def _launch(*, alone: bool) -> "Engine":
    from swarms.engine import runs, shards  # noqa: F401  (imported here, so that no job stalls the loop for them)
    from swarms.engine.sweep import expire_all
    from swarms.engine.worker import Engine

    async def make() -> Engine:
        return Engine()

    if alone:
        expire_all()
        connection.close()
    _tune_process()
    return in_background(make()).result()


def _tune_process() -> None:
    sys.setswitchinterval(0.001)  # pages and writes get their turn while the loop is busy
    gc.freeze()
    gc.set_threshold(400_000, 20, 20)  # agents leave no cycles, yet each pass over a thousand stalls them for 50 ms


def _start_celery() -> None:
    """Consume wake-ups on this thread for the rest of the process's life."""
    if wakeups.worker_is_here.is_set():
        return
    from hydra_site.celery import app
    from swarms import tasks  # noqa: F401

    worker: Any = app.WorkController(
        pool_cls="solo", without_heartbeat=True, without_mingle=True, without_gossip=True, quiet=True
    )
    wakeups.worker_is_here.set()
    worker.start()
