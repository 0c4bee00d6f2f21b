"""How a long-running command waits for its end, and ends promptly."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue

GRACE_SECONDS = 0.3


@contextmanager
def until_signalled() -> Iterator[Callable[[], object]]:
    """Gives a function that waits for Ctrl-C or SIGTERM. One that comes during start-up is kept for it."""
    signals: SimpleQueue[int] = SimpleQueue()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.put(received))
    yield signals.get
    # Python would wait for any thread that is still busy with a download or a tool, whose work is handed back by now.
    deadline = threading.Timer(GRACE_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()
