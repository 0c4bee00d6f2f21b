"""How much an agent may do before it must hand in what it has."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.steps import Reply, Step, ToolMessage, UserMessage

REMINDER = "reminder"
LAST_STEP = "last_step"


@dataclass(frozen=True, slots=True)
class Lease:
    steps: int
    tokens: int | None = None
    seconds: float | None = None  # of streaming and tools; time in a queue is free

    def running_out(self, history: Sequence[Step]) -> str:
        """The limit that makes the next step the last, if any does."""
        steps, tokens, seconds = 0, 0, 0.0
        for step in current_turn(history):
            if isinstance(step, Reply):
                steps += 1
                tokens += step.usage.total - step.usage.cached_tokens
            if isinstance(step, Reply | ToolMessage):
                seconds += step.timing.working
        if self.seconds is not None and seconds >= self.seconds:
            return "time"
        if self.tokens is not None and tokens >= self.tokens:
            return "tokens"
        return "steps" if steps + 1 >= self.steps else ""


def current_turn(history: Sequence[Step]) -> Sequence[Step]:
    """The steps since the agent was last given work. A new message renews its lease; a reminder does not."""
    for index in range(len(history) - 1, -1, -1):
        step = history[index]
        if isinstance(step, UserMessage) and step.source not in (REMINDER, LAST_STEP):
            return history[index + 1 :]
    return history


def on_last_step(history: Sequence[Step]) -> bool:
    return any(isinstance(step, UserMessage) and step.source == LAST_STEP for step in current_turn(history))
