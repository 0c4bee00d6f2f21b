"""What went wrong across a family's branches, grouped by code."""

import re
from collections.abc import Iterator, Sequence

from django.db.models import Count, Min

from agents.steps import ToolMessage, Value
from swarms.findings.text import one_line
from swarms.models import Mission, Result, StoredStep
from swarms.models.run import decode_step

MAX_GROUPS = 20
EXAMPLE_LENGTH = 300


class Group(Value, frozen=True):
    kind: str
    count: int
    example: str
    branches: tuple[str, ...]
    systemic: bool  # it happened on every branch


def failure_groups(branches: Sequence[Mission]) -> list[Group]:
    found: dict[str, list[tuple[str, int, str]]] = {}
    for branch in branches:
        for kind, count, example in _failures(branch):
            found.setdefault(kind, []).append((branch.pk, count, example))
    groups = []
    for kind, cases in found.items():
        ids, counts, examples = zip(*cases, strict=True)
        affected = tuple(dict.fromkeys(ids))
        example = one_line(examples[0], EXAMPLE_LENGTH)
        groups.append(Group(kind, sum(counts), example, affected, len(affected) == len(branches)))
    return sorted(groups, key=lambda group: (not group.systemic, -group.count, group.kind))[:MAX_GROUPS]


def _failures(branch: Mission) -> Iterator[tuple[str, int, str]]:
    """A branch that succeeded has none: it recovered from whatever went wrong on the way."""
    if branch.status == Mission.Status.SUCCEEDED:
        return
    if branch.status == Mission.Status.FAILED:
        yield "the mission failed", 1, branch.error
    rows = Result.objects.filter(swarm__mission=branch, status__in=(Result.Status.FAILED, Result.Status.INCOMPLETE))
    for cause, count, example in rows.order_by("cause").values_list("cause").annotate(Count("pk"), Min("error")):
        yield f"targets ({cause})", count, example
    errors = StoredStep.objects.filter(run__mission=branch, run__result=None, body__contains='"is_error":true')
    for step in map(decode_step, errors.order_by("pk").values_list("body", flat=True)):
        if isinstance(step, ToolMessage) and step.is_error:
            yield f"calls to {re.sub(r'[^A-Za-z0-9_-]', '', step.name)[:64]}", 1, step.text
