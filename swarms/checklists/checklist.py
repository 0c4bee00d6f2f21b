"""Where a run stands on its rail. It is read from the run's steps, so restarts and forks need nothing more."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
from django.db.models import Q

from agents.rails.format import Rail, Task
from agents.steps import Step, ToolMessage, UserMessage, Value
from swarms.models import Mission, StoredStep
from swarms.models.run import decode_step

SOURCE = "rail"
START, SUBMIT = "start_rail", "submit_evidence"

# Only to avoid decoding a long history: `checklists_in` looks at each step again.
ABOUT_RAILS = Q(body__contains=f'"name":"{START}"') | Q(body__contains=f'"name":"{SUBMIT}"')
ABOUT_RAILS |= Q(body__contains=f'"source":"{SOURCE}"')


class Submission(Value, frozen=True):
    evidence: str
    blocked: bool
    origin: str  # the call, under which its sign-off is stored


@dataclass
class Checklist:
    rail: Rail
    passed: list[Submission] = field(default_factory=list)
    blocked: Submission | None = None
    shown: bool = False  # whether the model has seen the current task

    @property
    def current(self) -> Task | None:
        return self.rail.tasks[len(self.passed)] if len(self.passed) < len(self.rail.tasks) else None

    def instructions(self, task: Task) -> str:
        return "\n".join(
            [
                f"Rail “{self.rail.title}”, task {task.task_id} of {len(self.rail.tasks)}: {task.task_name}",
                *task.constraints,
                f"To pass: {task.validation}",
                f"Do this task only, then call `{SUBMIT}` with task_id {task.task_id}.",
            ]
        )


def checklists_in(steps: Iterable[Step], chosen: Rail | None) -> list[Checklist]:
    """Each rail that a run has been on, beginning with the one chosen at launch."""
    checklists = [Checklist(chosen)] if chosen else []
    for step in steps:
        if isinstance(step, UserMessage) and step.source == SOURCE and checklists:
            checklists[-1].shown = True
        if not isinstance(step, ToolMessage) or step.is_error:
            continue
        if step.name == START:
            checklists.append(Checklist(msgspec.convert(step.data, Rail)))
        elif step.name == SUBMIT and checklists:
            checklist, submission = checklists[-1], msgspec.convert(step.data, Submission)
            checklist.blocked = submission if submission.blocked else None
            if not submission.blocked:
                checklist.passed.append(submission)
                checklist.shown = False
    return checklists


def chosen_rail(mission: Mission, run_id: str) -> Rail | None:
    chosen = mission.options.get("rail") if run_id == mission.pk else None
    return msgspec.convert(chosen["definition"], Rail) if chosen else None


def stored_checklists(mission: Mission, run_id: str) -> list[Checklist]:
    bodies = StoredStep.objects.filter(ABOUT_RAILS, run=run_id).values_list("body", flat=True)
    return checklists_in(map(decode_step, bodies), chosen_rail(mission, run_id))
