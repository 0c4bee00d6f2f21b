"""What a list of targets asks of agents, whichever head they belong to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from typing import Literal

from agents.documents import formats
from agents.internet.sites import is_address
from swarms.findings.coverage import FILE_NAME, file_in_row
from swarms.findings.values import Target

Kind = Literal["file", "url", "text"]

TEXT_PER_BYTE = {"": 1, "html": 0.3, "pdf": 0.2, "docx": 0.7, "xlsx": 3}
UNSEEN_CHARS = {"url": 12_000, "file": 0, "text": 2_000}  # what an agent may fetch or look up
PART_CHARS = 90_000  # about what one agent reads of a large file, in two calls


@dataclass
class Workload:
    kinds: set[Kind] = field(default_factory=set)
    agents: int = 0
    calls: int = 0
    chars_sent: float = 0  # of the targets and their rows, over all calls


def workload_of(targets: Iterable[Target]) -> Workload:
    """Each agent reads its target, then reports, and every call sends all that came before."""
    work = Workload()
    for target in targets:
        file = file_of(target)
        kind: Kind = "file" if file else "url" if any(map(is_address, target_texts(target))) else "text"
        chars = target.size * TEXT_PER_BYTE.get(formats.kind_of(file), 1) if target.size else UNSEEN_CHARS[kind]
        parts = ceil(chars / PART_CHARS) or 1
        calls, resent = (2, 1) if chars < PART_CHARS / 2 else (3, 1.5)
        work.kinds.add(kind)
        work.agents += parts
        work.calls += parts * calls
        work.chars_sent += parts * calls * sum(map(len, target_texts(target))) + resent * chars
    return work


def file_of(target: Target) -> str:
    """The file that a target is or stands for, whether or not it exists. Empty if there is none."""
    is_file = target.size or (FILE_NAME.search(target.name) and not is_address(target.name))
    return file_in_row(target) or (target.name if is_file else "")


def target_texts(target: Target) -> tuple[str, ...]:
    return target.name, *target.cells.values()
