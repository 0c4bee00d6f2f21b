from collections import OrderedDict
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    """Flows take turns, and each is first come, first served. Every operation takes constant time."""

    def __init__(self) -> None:
        self._flows: OrderedDict[str, OrderedDict[T, None]] = OrderedDict()
        self.length = 0

    def add(self, flow: str, waiter: T) -> None:
        if flow not in self._flows:
            self._flows[flow] = OrderedDict()
        self._flows[flow][waiter] = None
        self.length += 1

    def peek(self) -> T:
        return next(iter(next(iter(self._flows.values()))))

    def pop(self) -> T:
        flow, waiter = next(iter(self._flows)), self.peek()
        self._flows.move_to_end(flow)
        self.discard(flow, waiter)
        return waiter

    def discard(self, flow: str, waiter: T) -> None:
        waiters = self._flows.get(flow)
        if waiters and waiter in waiters:
            del waiters[waiter]
            self.length -= 1
            if not waiters:
                del self._flows[flow]
