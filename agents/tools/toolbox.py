"""A run's tools. Every call passes through here, and this is the one place where authority is checked."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec

from agents.errors import Interruption, Refusal
from agents.heads.head import Level
from agents.steps import Timing, ToolCall, ToolMessage
from agents.tools.schema import decode_arguments
from agents.tools.tool import Context, Output, Rank, Tool, Wait

log = logging.getLogger(__name__)

MUTATING: tuple[Level, ...] = ("mutate", "destructive")


@dataclass(frozen=True, slots=True)
class Invocation:
    """A call whose arguments are decoded and whose level is known."""

    context: Context
    tool: Tool[Any]
    arguments: Any
    level: Level

    @property
    def unrepeatable(self) -> bool:
        return self.level in MUTATING and not self.tool.repeatable

    @property
    def always_asks(self) -> bool:
        return bool(self.tool.must_ask and self.tool.must_ask(self.context, self.arguments))

    @property
    def needs_admin(self) -> bool:
        rule = self.tool.admin_only
        return rule(self.context, self.arguments) if callable(rule) else rule


# Asks a person. Returns None once approved and a Wait until then; raises Refusal once denied.
Approver = Callable[[Invocation], Awaitable[Wait | None]]


async def nobody_to_ask(invocation: Invocation) -> None:
    raise Refusal(f"{invocation.tool.name} needs a person's approval, and this agent cannot ask for one.")


class Toolbox:
    def __init__(self, tools: Iterable[Tool[Any]], context: Context, approver: Approver = nobody_to_ask) -> None:
        self.tools = {tool.name: tool for tool in tools if _is_offered(tool, context)}
        self.specs = tuple(tool.spec for tool in self.tools.values())
        self.approver = approver

    async def authorize(self, call: ToolCall, context: Context) -> Invocation | Wait:
        tool = self.tools.get(call.name)
        if tool is None:
            raise Refusal(f"You have no tool named {call.name!r}. Your tools: {', '.join(self.tools) or 'none'}.")
        try:
            decoded = decode_arguments(call.arguments, tool.spec.parameters)
            arguments = msgspec.convert(decoded, tool.arguments, strict=False)
        except msgspec.ValidationError as error:
            raise Refusal(f"Wrong arguments for {tool.name}: {error}.") from None
        level = tool.level if isinstance(tool.level, str) else tool.level(context, arguments)
        if not _may(level, context):
            raise Refusal(f"This call has the level {level!r}, which is prohibited for you.")
        invocation = Invocation(context, tool, arguments, level)
        if context.head.authority.policy(level) == "ask" or invocation.always_asks:
            return await self.approver(invocation) or invocation
        return invocation


async def perform(call: ToolCall, invocation: Invocation) -> ToolMessage | Wait:
    """Run an authorized call. Whatever goes wrong becomes a message that the model can act on."""
    tool, started = invocation.tool, time.time()
    waits = invocation.context.waits
    try:
        async with asyncio.timeout(tool.timeout):
            output = await tool.run(invocation.context, invocation.arguments)
    except Refusal as refusal:
        return failure(call, str(refusal), started, waits)
    except TimeoutError:
        return failure(call, f"{tool.name} did not finish within {tool.timeout:g} seconds.", started, waits)
    except Interruption:
        raise
    except Exception as error:
        log.exception("The tool %s failed in run %s", tool.name, invocation.context.run_id)
        return failure(call, f"{tool.name} failed unexpectedly ({type(error).__name__}).", started, waits)
    return _message(call, output, started, waits) if isinstance(output, Output) else output


def failure(call: ToolCall, text: str, started: float | None = None, waits: Iterable[float] = ()) -> ToolMessage:
    return ToolMessage(call.id, call.name, text, is_error=True, timing=_timing(started or time.time(), waits))


def _message(call: ToolCall, output: Output, started: float, waits: Iterable[float]) -> ToolMessage:
    return ToolMessage(
        call.id, call.name, output.text, False, output.final, output.data, output.passages, output.extent,
        _timing(started, waits),
    )  # fmt: skip


def _timing(started: float, waits: Iterable[float]) -> Timing:
    queued = sum(waits)
    return Timing(round(started, 3), round(queued, 4), working=round(max(time.time() - started - queued, 0), 4))


def _may(level: Level, context: Context) -> bool:
    if level in MUTATING and context.rank <= Rank.COORDINATOR:
        return False
    return context.head.authority.policy(level) != "prohibited"


def _is_offered(tool: Tool[Any], context: Context) -> bool:
    if tool.rank > context.rank or (isinstance(tool.level, str) and not _may(tool.level, context)):
        return False
    return tool.offered is None or tool.offered(context)
