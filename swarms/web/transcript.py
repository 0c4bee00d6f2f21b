"""A run's steps as people read them: each call together with what it returned."""

from dataclasses import dataclass, field

import msgspec

from agents.steps import Reply, ToolCall, ToolMessage, UserMessage
from swarms.models import Run
from swarms.models.run import decode_step

GIST_LENGTH = 120


@dataclass
class Call:
    call: ToolCall
    result: ToolMessage | None = None

    @property
    def arguments(self) -> str:
        try:
            return msgspec.json.format(self.call.arguments)
        except (ValueError, RecursionError):
            return self.call.arguments

    @property
    def gist(self) -> str:
        """Its first argument that is text, which is usually the path, pattern or objective."""
        try:
            arguments = msgspec.json.decode(self.call.arguments, type=dict[str, object])
        except (ValueError, RecursionError):
            return ""
        return next((value[:GIST_LENGTH] for value in arguments.values() if isinstance(value, str)), "")


@dataclass
class Turn:
    number: int  # in the run's history
    message: UserMessage | None = None
    reply: Reply | None = None
    ordinal: int = 0  # among its replies
    calls: list[Call] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return self.reply.timing.first_token + self.reply.timing.working if self.reply else 0


@dataclass(frozen=True)
class Transcript:
    run: Run
    turns: list[Turn]
    steps: int  # how many the run has stored

    @property
    def is_open(self) -> bool:
        return self.run.status in Run.OPEN

    @property
    def is_cut(self) -> bool:
        return bool(self.turns) and self.turns[0].number > 0


def transcript(run: Run, last: int | None = None) -> Transcript:
    stored = list(run.steps.order_by("-number").values_list("number", "body")[:last])
    turns: list[Turn] = []
    unanswered: list[Call] = []
    for number, body in reversed(stored):
        match step := decode_step(body):
            case UserMessage():
                turns.append(Turn(number, message=step))
            case Reply():
                turns.append(Turn(number, reply=step, calls=[Call(call) for call in step.calls]))
                unanswered = list(turns[-1].calls)
            case ToolMessage():
                if call := next((call for call in unanswered if call.call.id == step.call_id), None):
                    call.result = step
                    unanswered.remove(call)
    replies = [turn for turn in turns if turn.reply]
    for ordinal, turn in enumerate(replies, max(run.step - len(replies), 0) + 1):
        turn.ordinal = ordinal
    return Transcript(run, turns, stored[0][0] + 1 if stored else 0)
