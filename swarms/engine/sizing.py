"""Fitting targets to leases: how a large document is split, and how many steps a target gets."""

from dataclasses import replace
from math import ceil

from agents.lease import Lease
from agents.loop import Agent
from agents.workspace.folder import Outline

FEWEST_STEPS, MOST_STEPS = 2, 8
SPARE_STEPS = 3  # to report, to mend a report, and to look something up
LINES_PER_READ = 2000
SMALL_TARGET = 4000  # characters

Span = tuple[int, int]


def part_size(agent: Agent) -> int:
    """The characters that one lease can be trusted to read."""
    size = _reads(agent) * agent.context.output_limit * 9 // 10
    return size if agent.room is None else min(size, max(agent.room * 2 // 3, agent.context.output_limit))


def parts_of(outline: Outline, agent: Agent) -> list[Span]:
    """The outline's spans, cut again where they have more lines than a lease's reads return."""
    most = _reads(agent) * LINES_PER_READ
    return [
        (line, min(line + most - 1, last)) for first, last in outline.spans for line in range(first, last + 1, most)
    ]


def lease_for(chars: int, agent: Agent) -> Lease:
    """With adaptive leases, the steps that reading this much takes. A target of unknown size keeps the default."""
    if not agent.context.head.adaptive_leases or not chars:
        return agent.lease
    steps = FEWEST_STEPS if chars <= SMALL_TARGET else ceil(chars / agent.context.output_limit) + SPARE_STEPS
    return replace(agent.lease, steps=min(steps, MOST_STEPS))


def _reads(agent: Agent) -> int:
    return max((MOST_STEPS if agent.context.head.adaptive_leases else agent.lease.steps) - SPARE_STEPS, 1)
