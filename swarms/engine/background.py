"""This process's one long-lived asyncio loop, on its own thread."""

import asyncio
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def in_background(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    global _loop
    with _starting:
        if _loop is None:
            _loop = _new_loop()
            threading.Thread(target=_loop.run_forever, name="hydra-loop", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(coroutine, _loop)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()
