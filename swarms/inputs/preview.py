"""What a launch would do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from agents.errors import Refusal
from swarms.inputs.checks import reach_warnings, unreadable
from swarms.inputs.estimate import Estimate, estimate
from swarms.inputs.request import LaunchRequest
from swarms.inputs.service import plan_with
from swarms.inputs.sources import Files, find_files, find_targets
from swarms.inputs.targets import Skipped, TargetList
from swarms.models.mission import DEFAULT_BUDGET_USD

QUICK_CHECK = 2_000  # files that are opened while a person waits


@dataclass(frozen=True)
class Inputs:
    """The slow part of a preview, which depends only on the files and targets."""

    files: Files
    found: TargetList | None
    unreadable: list[Skipped]
    unchecked: int


@dataclass
class Preview:
    found: TargetList = field(default_factory=TargetList)
    problem: str = ""  # why it cannot be launched
    warnings: list[str] = field(default_factory=list)
    unreadable: list[Skipped] = field(default_factory=list)  # these stay targets, so that the table accounts for them
    unchecked: int = 0  # targets past those that were opened
    estimate: Estimate | None = None

    def as_json(self, most: int | None = None) -> dict[str, Any]:
        """With at most `most` entries in each list."""
        found = self.found
        return {
            "error": self.problem or None,
            "count": len(found.targets),
            "duplicates": found.duplicates,
            "targets": [{"target": t.name, "cells": t.cells, "size": t.size} for t in found.targets[:most]],
            "skipped": [entry._asdict() for entry in found.skipped[:most]],
            "unreadable": [entry._asdict() for entry in self.unreadable[:most]],
            "unchecked": self.unchecked,
            "warnings": self.warnings,
            "sheets": found.sheets,
            "columns": found.columns,
            "picked": msgspec.to_builtins(found.picked),
            "estimate": msgspec.to_builtins(self.estimate),
        }


def read_inputs(request: LaunchRequest, check_up_to: int = QUICK_CHECK) -> Inputs:
    files = find_files(request)
    found = find_targets(request, files)
    if not (found and files.folder):
        return Inputs(files, found, [], 0)
    unchecked = sum(target.size > 0 for target in found.targets[check_up_to:])
    return Inputs(files, found, list(unreadable(found.targets[:check_up_to], files.folder)), unchecked)


def preview(request: LaunchRequest, read: Callable[[LaunchRequest], Inputs] = read_inputs) -> Preview:
    """It raises no Refusal: the targets are worth showing even while something else is amiss."""
    shown = Preview()
    try:
        inputs = read(request)
        shown = Preview(inputs.found or TargetList(), unreadable=inputs.unreadable, unchecked=inputs.unchecked)
        plan = plan_with(request, inputs.files, inputs.found)
        shown.found, shown.warnings = plan.found, list(reach_warnings(plan))
        shown.estimate = estimate(plan) if plan.found.targets else None
    except Refusal as refusal:
        shown.problem = str(refusal)
    budget = request.budget_usd or DEFAULT_BUDGET_USD
    if shown.estimate and (shown.estimate.cost_usd or 0) > budget:
        shown.warnings.append(f"It may cost more than its budget of ${budget:,g}. It will pause there, to be raised.")
    return shown
