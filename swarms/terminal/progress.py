"""One line on stderr that says how far a mission has come."""

import shutil
import sys
import time
from collections import Counter

from swarms.missions.progress import status_counts
from swarms.models import Mission
from swarms.terminal.console import say
from swarms.web.templatetags.hydra import duration, money, tokens

BAR = 12
ERASE_LINE = "\r\x1b[K"


class ProgressLine:
    """Redrawn in place on a terminal; elsewhere a plain line now and then, when something has changed."""

    def __init__(self, mission_id: str) -> None:
        self.mission_id = mission_id
        self.redraws = sys.stderr.isatty()
        self.started = time.monotonic()
        self.due = self.started + 0.5
        self.done_before: int | None = None
        self.last = ""

    def tick(self) -> None:
        if (now := time.monotonic()) < self.due:
            return
        mission = Mission.objects.get(pk=self.mission_id)
        counts: Counter[str] = Counter()
        for swarm in mission.swarms.all():
            counts.update(status_counts(swarm))
        size = counts.total()
        done = size - counts["pending"] - counts["running"]
        parts = [f"{done:,}/{size:,} done"] * bool(size) or [mission.status.capitalize()]
        parts += [f"{counts[status]:,} {status}" for status in ("running", "incomplete", "failed") if counts[status]]
        text = " · ".join([*parts, cost(mission)])
        if self.redraws:
            self._draw(text, done, size, now - self.started)
        elif text != self.last:
            say(text)
        self.last = text
        # Counting a huge swarm takes a while, and the engine may share this process.
        self.due = now + max(0.25 if self.redraws else 2, 20 * (time.monotonic() - now))

    def clear(self) -> None:
        if self.redraws:
            print(ERASE_LINE, end="", file=sys.stderr, flush=True)

    def _draw(self, text: str, done: int, size: int, seconds: float) -> None:
        self.done_before = done if self.done_before is None else self.done_before
        bar = ("━" * (BAR * done // size)).ljust(BAR, "┈") + " " if size else ""
        new = done - self.done_before
        clock = f"{duration(seconds * (size - done) / new)} left" if new > 0 and done < size else duration(seconds)
        line = f"{bar}{text} · {clock}"[: shutil.get_terminal_size().columns - 1]
        print(ERASE_LINE + line, end="", file=sys.stderr, flush=True)


def cost(mission: Mission) -> str:
    used = mission.input_tokens + mission.output_tokens
    return f"{tokens(used)} tokens" if mission.unpriced_calls else money(mission.cost_usd)
