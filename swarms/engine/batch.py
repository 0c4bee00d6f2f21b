"""What a job has done since its last write, and the statements that store it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from agents.steps import Step
from swarms.engine import bulk
from swarms.engine.events import emit
from swarms.findings.values import Finding
from swarms.models import Budget, LeadRow, Mission, Result, Run, StoredStep, Swarm
from swarms.models.swarm import columns_from

USAGE_COLUMNS = ("calls", "input_tokens", "cached_tokens", "output_tokens", "cost_usd", "unpriced_calls")
STEP_COLUMNS = ("run_id", "number", "body")
RUN_IDENTITY = ("id", "mission_id", "parent_id", "result_id", "role", "prompt", "answer")
RUN_PROGRESS = (
    *("job_id", "status", "error", "step", "context_tokens", "started", "ended"),
    *("queue_seconds", "model_seconds", "tool_seconds", *USAGE_COLUMNS),
)


@dataclass(slots=True)
class Batch:
    runs: dict[str, bulk.Row] = field(default_factory=dict)
    steps: list[tuple[str, int, str]] = field(default_factory=list)
    started: list[int] = field(default_factory=list)  # result ids
    findings: dict[int, Finding] = field(default_factory=dict)  # by result id
    cells: dict[int, tuple[int, str, int]] = field(default_factory=dict)  # position -> position, status, step
    grown: dict[str, int] = field(default_factory=dict)  # run that has a job of its own -> its steps
    usage: list[tuple[float, ...]] = field(default_factory=list)  # a row of USAGE_COLUMNS per call
    spent: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))  # usd, tokens
    effort: defaultdict[str, float] = field(default_factory=lambda: defaultdict(int))  # by column of `Effort`

    def __bool__(self) -> bool:
        return bool(self.runs or self.cells or self.usage or self.spent)

    def store(self, mission: Mission, swarm: Swarm | None, gauges: list[dict[str, Any]]) -> None:
        bulk.insert(Run, RUN_IDENTITY + RUN_PROGRESS, self.runs.values(), overwrite=RUN_PROGRESS)
        bulk.insert(StoredStep, STEP_COLUMNS, self.steps)
        bulk.update(Result, ("id", "status"), ((pk, "running") for pk in self.started if pk not in self.findings))
        if swarm and self.findings:
            store_findings(swarm, self.findings)
        if swarm and self.runs:
            self._add_effort(swarm)
        if self.usage:
            self._add_usage(mission, swarm)
        if self.spent:
            bulk.increase(Budget, mission.budget_id, {f"spent_{unit}": amount for unit, amount in self.spent.items()})
        for run_id, steps in self.grown.items():
            emit(mission.pk, "step", run=run_id, steps=steps)
        if self.cells or self.usage:
            number, cells = swarm.number if swarm else None, list(self.cells.values())
            emit(mission.pk, "progress", swarm=number, cells=cells, usage=mission.usage, gauges=gauges)

    def _add_effort(self, swarm: Swarm) -> None:
        if not swarm.began:
            swarm.began = next(iter(self.runs.values()))[(RUN_IDENTITY + RUN_PROGRESS).index("started")]
            Swarm.objects.filter(pk=swarm.pk, began=0).update(began=swarm.began)
        if self.effort:
            bulk.increase(Swarm, swarm.pk, self.effort)

    def _add_usage(self, mission: Mission, swarm: Swarm | None) -> None:
        usage = dict(zip(USAGE_COLUMNS, map(sum, zip(*self.usage, strict=True)), strict=True))
        for column, total in zip(usage, bulk.increase(Mission, mission.pk, usage), strict=True):
            setattr(mission, column, total)
        if swarm:
            bulk.increase(Swarm, swarm.pk, usage)


def store_steps(run_id: str, steps: Sequence[Step], first_number: int = 0) -> None:
    bulk.insert(
        StoredStep, STEP_COLUMNS, ((run_id, n, bulk.as_json(step)) for n, step in enumerate(steps, first_number))
    )


def store_findings(swarm: Swarm, findings: dict[int, Finding]) -> None:
    rows = [{"id": pk, **columns_from(finding)} for pk, finding in findings.items()]
    bulk.update(Result, list(rows[0]), ([_column(value) for value in row.values()] for row in rows))
    bulk.insert(
        LeadRow,
        ("swarm_id", "result_id", "number", "claim", "confidence", "verified"),
        (
            (swarm.pk, pk, number, lead.claim, lead.confidence, any(quote.verified for quote in lead.evidence))
            for pk, finding in findings.items()
            for number, lead in enumerate(finding.leads)
        ),
    )


def _column(value: object) -> object:
    return bulk.as_json(value) if isinstance(value, dict) else value
