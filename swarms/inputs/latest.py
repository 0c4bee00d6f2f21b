"""The launch page asks for a preview at every change to its form, and a large input takes seconds to read."""

import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

KEPT_SECONDS = 120

Value = TypeVar("Value")


class Latest(Generic[Value]):
    """One value, which is let go after a while, because it may be large."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Value] = {}
        self._timer: threading.Timer | None = None

    def get(self, key: Hashable) -> Value | None:
        return self._kept.get(key)

    def keep(self, value: Value, *keys: Hashable) -> None:
        if self._timer:
            self._timer.cancel()
            self._kept.clear()
        self._kept.update(dict.fromkeys(keys, value))
        self._timer = timer = threading.Timer(KEPT_SECONDS, self._kept.clear)
        timer.daemon = True
        timer.start()
