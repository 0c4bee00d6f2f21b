"""What a tool is, and what it is given."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Generic, TypeVar, cast

from msgspec import Struct

from agents.errors import Refusal
from agents.heads.head import Head, Level
from agents.llm.request import ToolSpec
from agents.steps import Extent, Passage, Step
from agents.tools.schema import schema_of

Args = TypeVar("Args")
Resource = TypeVar("Resource")


class Rank(IntEnum):
    """A run's place in the tree. It gets only the tools at or below its rank."""

    MICRO = 0
    COORDINATOR = 1
    DELEGATE = 2
    PARENT = 3


class Context(Struct, frozen=True):
    """A run's view of the world. Siblings are shallow clones that share `resources`."""

    head: Head
    rank: Rank
    resources: Mapping[type, object]
    run_id: str = ""
    history: Sequence[Step] = ()
    origin: str = ""  # names the current call, the same after a restart: the key of its side effect
    output_limit: int = 50_000  # characters that one result may add to this model's context
    waits: list[float] = []  # seconds that the current call spent in queues, which spend no lease

    def need(self, kind: type[Resource], missing: str = "This mission has no such resource.") -> Resource:
        if kind not in self.resources:
            raise Refusal(missing)
        return cast(Resource, self.resources[kind])


class Output(Struct, frozen=True):
    """A tool's answer. To fail, raise `Refusal`."""

    text: str
    data: Any = None
    passages: tuple[Passage, ...] = ()
    extent: Extent | None = None
    final: bool = False


class Wait(Struct, frozen=True):
    """The call cannot finish yet. The run is put away, and makes the same call again when it is woken."""

    reason: str
    for_person: bool = False


@dataclass(frozen=True, slots=True)
class Tool(Generic[Args]):
    spec: ToolSpec
    arguments: type[Args]  # what msgspec converts the call's JSON object to
    run: Callable[[Context, Args], Awaitable[Output | Wait]]
    level: Level | Callable[[Context, Args], Level] = "read"
    rank: Rank = Rank.MICRO
    repeatable: bool = False  # a mutation keyed by `Context.origin`, so running it twice does it once
    must_ask: Callable[[Context, Args], bool] | None = None  # true: a person decides, even if the level is automatic
    admin_only: bool | Callable[[Context, Args], bool] = False  # only staff may approve it
    preview: Callable[[Context, Args], Awaitable[str]] | None = None  # the exact command or diff, for approval
    offered: Callable[[Context], bool] | None = None  # false: this run does not get the tool
    timeout: float = 120

    @property
    def name(self) -> str:
        return self.spec.name


def tool(
    arguments: type[Args], **options: Any
) -> Callable[[Callable[[Context, Args], Awaitable[Output | Wait]]], Tool[Args]]:
    """Make a tool of a coroutine function. The model sees its name and docstring."""

    def build(run: Callable[[Context, Args], Awaitable[Output | Wait]]) -> Tool[Args]:
        description = " ".join((inspect.getdoc(run) or "").split())
        return Tool(ToolSpec(run.__name__, description, schema_of(arguments)), arguments, run, **options)

    return build
