"""A team as a graph of steps. It is stored with each mission, so every later field needs a default."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from agents.errors import Refusal
from agents.heads.head import Authority
from agents.rails.format import Task
from agents.steps import Value
from swarms.findings.values import Field

FailurePolicy = Literal["halt", "retry", "escalate", "degrade"]


class Source(Value, frozen=True):
    """Where a swarm's targets come from. With neither a step nor a glob, they are the mission's list."""

    rows_of: int = 0
    where: str = ""
    glob: str = ""


class Step(Value, frozen=True):
    task: Task
    needs: tuple[int, ...] = ()
    fields: tuple[Field, ...] = ()
    swarm: Source | None = None

    @property
    def number(self) -> int:
        return self.task.task_id

    @property
    def name(self) -> str:
        return f"step {self.number} ({self.task.label})"


class Member(Value, frozen=True):
    name: str
    role: str
    ceiling: Authority  # the lesser of the team's authority and what the team allows this member


class Team(Value, frozen=True):
    title: str
    description: str
    lead: str
    members: tuple[Member, ...]
    steps: tuple[Step, ...]  # numbered from 1; exactly one, the lead's, is needed by no other
    max_parallel: int
    max_iterations: int  # tries of one step under the retry policy
    failure_policy: FailurePolicy
    doctrine: str = ""  # its SYSTEM.md
    contract: str = ""  # the JSON Schema of its result, as text
    caveats: tuple[str, ...] = ()  # what its manifest asks for and Hydra does not do

    def step(self, number: int) -> Step:
        return self.steps[number - 1]

    def member(self, name: str) -> Member:
        return next(member for member in self.members if member.name == name)

    @property
    def last(self) -> Step:
        return loose_ends(self.steps)[0]

    @property
    def takes_list(self) -> bool:
        return any(step.swarm == Source() for step in self.steps)

    def gives_rows(self, step: Step) -> bool:
        return any(later.swarm and later.swarm.rows_of == step.number for later in self.steps)


def loose_ends(steps: Sequence[Step]) -> list[Step]:
    needed = {number for step in steps for number in step.needs}
    return [step for step in steps if step.number not in needed]


def ancestry(steps: Sequence[Step]) -> dict[int, frozenset[int]]:
    """All that each step depends on, however indirectly. Each step comes after its ancestors."""
    found: dict[int, frozenset[int]] = {}
    try:
        for number in TopologicalSorter({step.number: step.needs for step in steps}).static_order():
            needs = steps[number - 1].needs
            found[number] = frozenset(needs).union(*(found[need] for need in needs))
    except CycleError as error:
        cycle = " → ".join(steps[number - 1].name for number in error.args[1])
        raise Refusal(f"The steps wait on each other in a cycle: {cycle}. Take one out of `depends_on`.") from None
    return found


def downstream(steps: Sequence[Step], numbers: Iterable[int]) -> set[int]:
    roots = set(numbers)
    return {number for number, ancestors in ancestry(steps).items() if ancestors & roots}
