import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self


class Signals:
    """Notes Ctrl-C and its like instead of dying of them, so that no launch or pause is cut in half."""

    def __init__(self) -> None:
        self.caught = 0
        self._breaks = False

    def __enter__(self) -> Self:
        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            numbers.append(signal.SIGHUP)
        self._before = {number: signal.signal(number, self._note) for number in numbers}
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    @contextmanager
    def breaking(self) -> Iterator[None]:
        """A signal ends this block at once."""
        with suppress(KeyboardInterrupt):
            self._breaks = True
            try:
                yield
            finally:
                self._breaks = False

    def _note(self, number: int, frame: object) -> None:
        self.caught = number
        if self._breaks:
            raise KeyboardInterrupt
