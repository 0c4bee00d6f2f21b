"""This process's long-lived asyncio loops, each on its own thread."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.Lock()
_loops: dict[str, asyncio.AbstractEventLoop] = {}


def in_background(coroutine: Coroutine[Any, Any, T], name: str = "loop") -> Future[T]:
    """Run it on the engine's loop, or on another that must not wait behind a thousand agents."""
    with _starting:
        if name not in _loops:
            _loops[name] = _new_loop()
            threading.Thread(target=_loops[name].run_forever, name=f"hydra-{name}", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(coroutine, _loops[name])


def _new_loop() -> asyncio.AbstractEventLoop:
    import uvloop

    return uvloop.new_event_loop()
