"""The steps of a run: an append-only history from which the loop can restart at any point."""

from typing import Any

from msgspec import Struct


class Value(Struct, frozen=True, omit_defaults=True):
    """Base of the immutable values that are stored as JSON. Give every later field a default."""


class Usage(Value, frozen=True):
    input_tokens: int = 0  # includes both cache counts
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


class Timing(Value, frozen=True):
    """When a step began (Unix time), and where its seconds went."""

    started: float = 0
    queued: float = 0  # for a lane, the rate limit and retries
    first_token: float = 0  # includes the provider's own queue
    working: float = 0  # streaming, or running the tool: the only part that spends a lease


class ToolCall(Value, frozen=True):
    id: str
    name: str
    arguments: str  # JSON text, exactly as the model wrote it
    echo: dict[str, Any] | None = None  # what the provider wants back unchanged


class Passage(Value, frozen=True):
    """A span of a tool's text that is verbatim source content, and so can support a quote."""

    source: str  # a workspace path or a URL
    start: int
    end: int
    line: int | None = None  # of the span's first character
    page: int | None = None


class Extent(Value, frozen=True):
    """The lines of a source that one call showed in full."""

    source: str
    first_line: int
    last_line: int
    total_lines: int
    blank_pages: tuple[int, ...] = ()  # pages of the source from which no text could be had


class UserMessage(Value, frozen=True, tag="user"):
    text: str
    source: str = "goal"  # goal, person, reminder, or the name of a feature


class Reply(Value, frozen=True, tag="reply"):
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    usage: Usage = Usage()
    cost_usd: float | None = None  # None where the price is unknown
    truncated: bool = False  # cut off by the output limit, so its calls must not run
    echo: dict[str, Any] | None = None  # what the provider wants back unchanged, such as signed thinking
    notices: tuple[str, ...] = ()  # for people: a parameter was dropped, say
    timing: Timing = Timing()


class ToolMessage(Value, frozen=True, tag="tool"):
    call_id: str
    name: str
    text: str  # all that the model sees
    is_error: bool = False
    final: bool = False  # ends the run
    data: Any = None  # for code and for the screen; JSON types only
    passages: tuple[Passage, ...] = ()
    extent: Extent | None = None
    timing: Timing = Timing()


class Intent(Value, frozen=True, tag="intent"):
    """Committed before a call that cannot be repeated safely, so that a restart knows it may have run."""

    call_id: str


Message = UserMessage | Reply | ToolMessage
Step = UserMessage | Reply | ToolMessage | Intent
