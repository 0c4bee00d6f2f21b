"""The one agent loop. It keeps no state but the journal's history, so it can restart after any step."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace

from agents.errors import Refusal
from agents.history import fitted, last_reply, open_calls, size_of
from agents.lease import LAST_STEP, REMINDER, Lease, on_last_step
from agents.llm.errors import Fault, ModelError
from agents.llm.request import Prefix, Request
from agents.steps import Intent, Reply, Step, ToolCall, ToolMessage, UserMessage
from agents.tools.tool import Context, Wait
from agents.tools.toolbox import Invocation, Toolbox, failure, perform

CUT_OFF = "Your reply was cut off by the output limit, so nothing in it took effect. Send a shorter one."
TOO_EARLY = "Not accepted. First look at the results of your other calls, then make this call once, on its own."
OUTCOME_UNKNOWN = (
    "Hydra was interrupted while this call ran, so it may or may not have taken effect. "
    "It was not repeated. Check before you call it again."
)


class Journal(Protocol):
    history: list[Step]
    live: list[str]  # the reply that is streaming in

    def append(self, step: Step) -> None:
        """Add a step, which is stored soon."""

    async def commit(self) -> None:
        """Return once every step so far is stored."""

    async def checkpoint(self) -> None:
        """Append any messages that have come for this run."""


@dataclass(frozen=True, slots=True)
class Agent:
    model: Callable[[Request, list[str]], Awaitable[Reply]]
    prefix: Prefix
    toolbox: Toolbox
    context: Context
    lease: Lease
    max_output_tokens: int
    room: int | None = None  # bytes of messages that fit the model's window
    closing_tool: str | None = None  # the call that ends it; without one, it ends by answering in text


@dataclass(frozen=True, slots=True)
class Ending:
    answer: str = ""
    error: str = ""
    cause: str = ""  # empty if it ended as it should


async def run_agent(agent: Agent, journal: Journal) -> Ending | Wait:
    history = journal.history
    while True:
        if wait := await _answer_calls(agent, journal):
            return wait
        if ending := _ending(agent, history):
            return ending
        await journal.checkpoint()
        if reminder := _reminder(agent, history):
            journal.append(reminder)
        try:
            journal.append(await _ask_model(agent, journal))
        except ModelError as error:
            cause = "lease: time" if error.fault is Fault.OUT_OF_TIME else f"model: {error.fault.replace('_', ' ')}"
            return Ending(error=str(error), cause=cause)


def _ending(agent: Agent, history: list[Step]) -> Ending | None:
    last = history[-1]
    if isinstance(last, UserMessage):
        return None
    if isinstance(last, ToolMessage) and last.final:
        return Ending()
    if isinstance(last, Reply) and not agent.closing_tool and last.text.strip() and not last.truncated:
        return Ending(answer=last.text)
    if on_last_step(history):
        granted = next(index for index in range(len(history) - 1, -1, -1) if isinstance(history[index], UserMessage))
        limit = agent.lease.running_out(history[:granted]) or "steps"
        return Ending(last_reply(history).text, f"It ran out of {limit} before it finished.", f"lease: {limit}")
    return None


def _reminder(agent: Agent, history: list[Step]) -> UserMessage | None:
    finish = f"call `{agent.closing_tool}`" if agent.closing_tool else "answer in text"
    if agent.lease.running_out(history) and not on_last_step(history):
        return UserMessage(f"This is your last step: {finish} now, with what you have.", LAST_STEP)
    if isinstance(last := history[-1], Reply):
        return UserMessage(CUT_OFF if last.truncated else f"Go on. When you are done, {finish}.", REMINDER)
    return None


async def _ask_model(agent: Agent, journal: Journal) -> Reply:
    last = journal.history[-1]
    must_close = isinstance(last, UserMessage) and last.source == LAST_STEP
    room = agent.room
    while True:
        messages = fitted(journal.history, room)
        request = Request(
            agent.prefix,
            messages,
            agent.max_output_tokens,
            agent.context.head.temperature,
            agent.closing_tool if must_close else None,
            agent.lease.seconds,
        )
        try:
            return await agent.model(request, journal.live)
        except ModelError as error:
            if error.fault is not Fault.CONTEXT_TOO_LONG:
                raise
            room = size_of(messages) * 2 // 3  # `fitted` raises once there is nothing left to trim


async def _answer_calls(agent: Agent, journal: Journal) -> Wait | None:
    """Run the latest reply's calls in order, until one must wait or ends the run."""
    history = journal.history
    calls = open_calls(history)
    while calls and not (isinstance(last := history[-1], ToolMessage) and last.final):
        place, call = calls.pop(0)
        outcome = await _decide(agent, history, place, call)
        if isinstance(outcome, Wait):
            for later in calls:  # so that a person sees all of this reply's approvals at once
                await _decide(agent, history, *later)
        elif isinstance(outcome, Invocation):
            if outcome.unrepeatable:
                journal.append(Intent(call.id))
                await journal.commit()
            outcome = await perform(call, outcome)
        if isinstance(outcome, Wait):
            return outcome
        journal.append(outcome)
    return None


async def _decide(agent: Agent, history: list[Step], place: str, call: ToolCall) -> Invocation | ToolMessage | Wait:
    if history[-1] == Intent(call.id):
        return failure(call, OUTCOME_UNKNOWN)
    reply, closes = last_reply(history), call.name == agent.closing_tool
    if reply.truncated:
        return failure(call, CUT_OFF)
    if on_last_step(history):
        if not closes:
            return failure(call, "Not run: you have no steps left.")
    elif closes and len({(each.name, each.arguments) for each in reply.calls}) > 1:
        return failure(call, TOO_EARLY)
    context = replace(agent.context, history=history, origin=f"{agent.context.run_id}:{place}", waits=[])
    try:
        return await agent.toolbox.authorize(call, context)
    except Refusal as refusal:
        return failure(call, str(refusal))
