"""What a model call is made of, in no provider's terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from agents.steps import Message

Dialect = Literal["openai", "anthropic"]
LaneName = Literal["heavy", "fast"]


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float
    cached: float
    cache_write: float


@dataclass(frozen=True, slots=True)
class Endpoint:
    """One model at one provider, with all that is known about it."""

    provider: str
    model: str
    dialect: Dialect
    base_url: str
    api_key: str = field(default="", repr=False)
    free: bool = False  # no budget applies
    price: Price | None = None
    context_window: int | None = None
    requests_per_minute: int | None = None
    tokens_per_minute: int | None = None
    max_concurrency: int | None = None

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}"


@dataclass(frozen=True, slots=True, eq=False)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema


@dataclass(frozen=True, slots=True, eq=False)
class Prefix:
    """The start of every request of a run. Siblings share one object, so it is encoded and cached once."""

    system: str
    tools: tuple[ToolSpec, ...] = ()
    shared: bool = False  # several runs use it


@dataclass(frozen=True, slots=True)
class Request:
    prefix: Prefix
    messages: Sequence[Message]
    max_output_tokens: int = 4096
    temperature: float | None = None
    force_tool: str | None = None
    stream_seconds: float | None = None  # the longest the reply may take from its first token
