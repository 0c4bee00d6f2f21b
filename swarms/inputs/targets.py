"""The targets that some input gave, with all that a person needs in order to check the reading."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from agents.errors import Refusal
from swarms.engine.spawning import MAX_TARGETS
from swarms.findings.values import Target
from swarms.inputs.workload import Workload, workload_of

MAX_TARGET_CHARS = 20_000


class Skipped(NamedTuple):
    what: str
    why: str


@dataclass(frozen=True)
class Pick:
    """Where in a table the targets are. What is left out is worked out, or asked for."""

    column: str = ""
    sheet: str = ""
    header_row: int | None = None  # 0 means that there is none


@dataclass
class TargetList:
    targets: list[Target] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    question: str = ""  # why there are no targets until the person picks a sheet, heading row or column
    sheets: list[str] = field(default_factory=list)
    top_rows: list[tuple[int, str]] = field(default_factory=list)  # those that could be the headings
    columns: list[str] = field(default_factory=list)
    picked: Pick = field(default_factory=Pick)

    @cached_property
    def duplicates(self) -> int:
        return len(self.targets) - len({target.name for target in self.targets})

    @cached_property
    def workload(self) -> Workload:
        return workload_of(self.targets)


def check_count(count: int) -> None:
    if count > MAX_TARGETS:
        raise Refusal(f"That is more than {MAX_TARGETS:,} targets. Split them between missions.")
