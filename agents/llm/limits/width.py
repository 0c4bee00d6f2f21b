"""How many heavy calls a provider serves well at once, judged by the time to the first token.

A slow first token may mean a queue at the server, or only a model that thinks first. The two are told apart by
experiment: measure some calls, narrow the lane, and measure again. If that did not help, the lane is put back
and the delay counts as normal from then on.
"""

from bisect import bisect
from collections import deque
from dataclasses import dataclass, field
from math import inf
from statistics import fmean

START, NARROWEST, WIDEST = 16, 2, 1024
SLOWEST_GROWTH, FIRST_GROWTH, FASTEST_GROWTH = 0.05, 1.0, 2.0  # slots for each prompt first token
SLACK_SECONDS = 0.2
OVERTAKING_SECONDS = 0.05  # calls sent closer together than this may reach the server in any order
SMALLEST_SAMPLE, LARGEST_SAMPLE = 8, 128
SMOOTHING = 0.25


@dataclass
class Sample:
    """The next few calls to be sent. The next few to answer would be the quickest ones."""

    size: int
    pending: dict[int, float] = field(default_factory=dict)  # when each was sent, by serial
    delays: list[float] = field(default_factory=list)
    widths: list[int] = field(default_factory=list)
    overtaken: int = 0
    # After narrowing: the slots and the delay before it, and the delay under which it has helped.
    before: tuple[float, float, float] | None = None


class Width:
    def __init__(self) -> None:
        self.slots = float(START)
        self.latency = 0.0  # of a whole call; 0 until one has ended
        self._streaming = 0.0
        self._normal_delay, self._delay = inf, 0.0
        self._growth = FIRST_GROWTH
        self._has_narrowed = self._normal_is_tested = False
        self._front: deque[tuple[float, float]] = deque(maxlen=WIDEST)  # sent and first token, of calls not overtaken
        self._sample: Sample | None = None

    def sent(self, serial: int, busy: int, now: float) -> None:
        if (sample := self._sample) and len(sample.widths) < sample.size:
            sample.pending[serial] = now
            sample.widths.append(busy)

    def first_token(self, serial: int, sent_at: float, now: float, stalled: float, most: float) -> None:
        """`stalled` is how much of the delay this process was too busy to listen; `most` is all it has use for."""
        stalled *= 2  # a stall is seen only in part
        delay = max(0, self._left_queue_by(sent_at, now) - sent_at - stalled)
        if self._sample:
            self._measure(self._sample, serial, sent_at, now - stalled)
            return
        if stalled < delay and not self._normal_is_tested:
            self._normal_delay = min(self._normal_delay, delay)
        self._delay += SMOOTHING * (delay - self._delay)
        if self._is_slow(self._delay):
            self._sample = Sample(self._sample_size())
        elif self.slots < most and not self._is_slow(delay):
            self.slots = min(WIDEST, self.slots + self._growth)
            self._growth = min(FASTEST_GROWTH, self._growth * (1 + (0.15 if self._has_narrowed else 0.6) / self.slots))

    def finished(self, latency: float, streaming: float) -> None:
        weight = SMOOTHING if self.latency else 1
        self.latency += weight * (latency - self.latency)
        self._streaming += weight * (streaming - self._streaming)

    def left(self, serial: int) -> None:
        """A call that ends with no token gives its place in the sample to another."""
        if (sample := self._sample) and serial in sample.pending:
            del sample.pending[serial]
            sample.widths.pop()

    def back_off(self) -> None:
        self.slots = min(self.slots, max(START, self.slots / 2))

    def start_again(self) -> None:
        self.slots, self._sample = min(self.slots, START), None
        self._normal_is_tested = False

    def _left_queue_by(self, sent_at: float, now: float) -> float:
        """A queue serves in order, so a call was no longer in one when a later call got its first token."""
        front = self._front
        if not front or front[-1][0] <= sent_at:
            front.append((sent_at, now))
        elif front[-1][0] > sent_at + OVERTAKING_SECONDS:
            return front[bisect(front, (sent_at + OVERTAKING_SECONDS, inf))][1]
        return now

    def _is_slow(self, delay: float) -> bool:
        return delay > 2 * self._normal_delay + self._streaming / 2 + SLACK_SECONDS

    def _measure(self, sample: Sample, serial: int, sent_at: float, now: float) -> None:
        for other, other_sent_at in list(sample.pending.items()):
            if other == serial or other_sent_at < sent_at - OVERTAKING_SECONDS:
                del sample.pending[other]
                sample.delays.append(max(0, now - other_sent_at))
                sample.overtaken += other != serial
        if len(sample.delays) == sample.size:
            self._judge(sample)

    def _judge(self, sample: Sample) -> None:
        delay, width = fmean(sample.delays), min(self.slots, fmean(sample.widths))
        self._sample, self._delay = None, delay
        if sample.before:
            slots, delay_before, helped_under = sample.before
            if delay > helped_under:
                self.slots, self._normal_delay = slots, max(delay, delay_before)
                self._normal_is_tested = True
                return
            self._growth, self._has_narrowed = SLOWEST_GROWTH, True
        if not self._is_slow(delay):
            return
        out_of_order = sample.overtaken >= sample.size / 4  # which spares the first experiment
        if width <= NARROWEST or (out_of_order and not (self._normal_is_tested or self._has_narrowed)):
            self._normal_delay, self._normal_is_tested = delay, True
            return
        # Little's law: only this part of the calls in flight is being served.
        served = (self._streaming + self._normal_delay) / (self._streaming + delay)
        narrowed = max(NARROWEST, width * min(0.7, max(0.25, 1.25 * served)))
        expected = max(self._normal_delay, (self._streaming + delay) * narrowed / width - self._streaming)
        before, self.slots = (self.slots, delay, (delay + expected) / 2), narrowed
        self._sample = Sample(self._sample_size(), before=before)

    def _sample_size(self) -> int:
        """Most of a round: calls often move in batches, and the front of a batch waits less than its back."""
        return min(LARGEST_SAMPLE, max(SMALLEST_SAMPLE, int(self.slots) - SMALLEST_SAMPLE))
