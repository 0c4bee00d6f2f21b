"""Questions about a run's history, and the part of it that fits a model's window."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from agents.llm.errors import Fault, ModelError
from agents.steps import Intent, Message, Reply, Step, ToolCall, ToolMessage, UserMessage

BYTES_PER_TOKEN = 3  # on the safe side for prose, code and CJK alike
ELIDED = "[Removed to save room. Call the tool again if you still need this.]"
RELAYED = "from "  # begins the source of every message that another agent wrote
ELIDED_RELAYED = "[An old message from another agent, removed to save room.]"


def open_calls(history: Sequence[Step]) -> list[tuple[str, ToolCall]]:
    """The latest reply's unanswered calls, each with its place: `step:call`."""
    answered = set()
    for index in range(len(history) - 1, -1, -1):
        step = history[index]
        if isinstance(step, ToolMessage):
            answered.add(step.call_id)
        elif isinstance(step, Reply):
            return [(f"{index}:{place}", call) for place, call in enumerate(step.calls) if call.id not in answered]
    return []


def last_reply(history: Sequence[Step]) -> Reply:
    return next((step for step in reversed(history) if isinstance(step, Reply)), Reply())


def size_of(messages: Sequence[Message]) -> int:
    """Roughly the bytes that these take in a request."""
    size = 0
    for message in messages:
        size += 20 + len(message.text.encode())
        if isinstance(message, Reply):
            size += sum(60 + len(call.arguments) for call in message.calls)
    return size


def fitted(history: Sequence[Step], room: int | None) -> list[Message]:
    """The messages to send. Old tool output goes first, then replies, then other agents' words. People's stay."""
    messages: list[Message] = [step for step in history if not isinstance(step, Intent)]
    if room is None or (excess := size_of(messages) - room) <= 0:
        return messages
    latest = max((index for index, message in enumerate(messages) if isinstance(message, Reply)), default=0)
    old, recent = messages[:latest], messages[latest:]
    excess = _elide(old, excess, ELIDED, lambda message: isinstance(message, ToolMessage))
    kept: list[Message] = []
    dropping = False
    for message in old:
        # A reply and the answers to its calls go or stay together.
        dropping = excess > 0 if isinstance(message, Reply) else dropping
        if dropping and not isinstance(message, UserMessage):
            excess -= size_of([message])
        else:
            kept.append(message)
    excess = _elide(
        kept, excess, ELIDED_RELAYED, lambda each: isinstance(each, UserMessage) and each.source.startswith(RELAYED)
    )
    if excess > 0:
        raise ModelError(
            Fault.CONTEXT_TOO_LONG,
            f"The prompt is about {excess // BYTES_PER_TOKEN + 1:,} tokens too long for this model's context window. "
            "Shorten the prompt, or use a larger window: for Ollama, raise OLLAMA_CONTEXT_LENGTH.",
        )
    return kept + recent


def _elide(messages: list[Message], excess: int, stub: str, may_go: Callable[[Message], bool]) -> int:
    """Replace texts with `stub`, oldest first, and return the excess that is left."""
    for index, message in enumerate(messages):
        if excess > 0 and may_go(message) and len(message.text) > len(stub):
            messages[index] = replace(message, text=stub)
            excess -= len(message.text.encode()) - len(stub)
    return excess
