"""What the mission page shows. Each part is worked out only when a template asks for it."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

from swarms.engine.jobs import root_job
from swarms.missions.control import RETRYABLE, retryable_besides_rows
from swarms.missions.progress import Progress, Projection, progress, project_rest
from swarms.models import Mission, Result, Run, Swarm, Worker
from swarms.web import slots
from swarms.web.access import may_control
from swarms.web.context_chart import ContextChart, context_chart
from swarms.web.run_tree import Branch, run_tree
from swarms.web.transcript import Transcript, transcript
from swarms.web.waterfall import Waterfall, waterfall

PARENT_STEPS = 30  # the latest; the drawer has them all
PATIENCE_SECONDS = 3  # before a mission that no worker has taken is worth a notice


@dataclass
class MissionPage:
    request: HttpRequest
    mission: Mission

    statuses = Result.Status.values

    @cached_property
    def may_control(self) -> bool:
        return may_control(self.request, self.mission)

    @property
    def is_active(self) -> bool:
        return self.mission.status in Mission.ACTIVE

    @property
    def has_parent(self) -> bool:
        return self.mission.mode in ("run", "map")

    @property
    def seconds(self) -> float:
        return ((self.mission.finished or timezone.now()) - self.mission.created).total_seconds()

    @cached_property
    def pinned(self) -> Swarm | None:
        """The swarm that the person chose. Until they do, the page follows the parent's latest."""
        number = self.request.GET.get("swarm", "")
        return self.mission.swarms.filter(number=int(number)).first() if number.isdecimal() else None

    @cached_property
    def swarm(self) -> Swarm | None:
        swarms = self.mission.swarms
        return self.pinned or swarms.filter(parent=self.mission.pk).last() or swarms.last()

    @property
    def query(self) -> str:
        return f"?swarm={self.pinned.number}" if self.pinned else ""

    @property
    def lease(self) -> int:
        """The steps that each agent of the swarm has."""
        assert self.swarm
        return self.swarm.head.micro_steps if self.swarm.role == Run.Role.MICRO else self.swarm.head.max_steps

    @cached_property
    def progress(self) -> Progress | None:
        return progress(self.swarm) if self.swarm else None

    @cached_property
    def projection(self) -> Projection | None:
        swarm = self.mission.swarms.filter(on_trial=True).first()
        return project_rest(swarm) if swarm else None

    @property
    def over_budget(self) -> bool:
        """Whether the rest of a trial is likely to cost more than the budget has left."""
        budget, rest = self.mission.budget, self.projection
        if rest and rest.cost_usd is None:
            return budget.spent_tokens + rest.tokens > budget.limit_tokens
        return bool(rest and budget.spent_usd + (rest.cost_usd or 0) > budget.limit_usd)

    @property
    def suggested_budget(self) -> float:
        return 2 * self.mission.budget.limit_usd

    @cached_property
    def retryable(self) -> int:
        unfinished = set(Result.Status.values) - {Result.Status.SUCCESS}  # lets the index pass over the rest
        rows = Result.objects.filter(RETRYABLE, swarm__mission=self.mission, status__in=unfinished)
        return rows.count() + retryable_besides_rows(self.mission)

    @cached_property
    def questions(self) -> list[str]:
        waiting = self.mission.jobs.asking()
        return list(waiting.values_list("reason", flat=True).distinct()[:5])

    @cached_property
    def workers(self) -> list[Worker]:
        return list(Worker.objects.alive())

    @property
    def unattended(self) -> bool:
        return self.is_active and time.time() - self.mission.created.timestamp() > PATIENCE_SECONDS and not self.workers

    @cached_property
    def gauges(self) -> dict[str, Any]:
        models = [model for model in (self.mission.head.model, self.mission.head.micro_model) if model]
        gauges = [gauge for worker in self.workers for gauge in worker.gauges if gauge["model"] in models]
        return {"models": models, "gauges": gauges, "active": self.is_active}

    @cached_property
    def lanes(self) -> list[dict[str, Any]]:
        """How many of the mission's calls each lane has carried, and how long they waited for it."""
        others = self.mission.runs.filter(role__in=set(Run.Role.values) - {Run.Role.MICRO})
        totals = {"count": Sum("calls", default=0), "queued": Sum("queue_seconds", default=0)}
        sums = {"heavy": self.mission.swarms.aggregate(**totals), "fast": others.aggregate(**totals)}
        sums["fast"]["count"] = max(self.mission.calls - sums["heavy"]["count"], 0)  # a fork's runs count its source's
        return [
            {"name": name, "calls": lane["count"], "wait": lane["queued"] / (lane["count"] or 1)}
            for name, lane in sums.items()
        ]

    @cached_property
    def parent(self) -> Transcript:
        return transcript(self.mission.runs.get(pk=self.mission.pk), PARENT_STEPS)

    @property
    def parent_waits_for(self) -> str | None:
        return root_job(self.mission.pk).values_list("reason", flat=True).first()

    @cached_property
    def context(self) -> ContextChart:
        return context_chart(self.mission)

    @cached_property
    def waterfall(self) -> Waterfall | None:
        if not (self.swarm and self.progress):
            return None
        return waterfall(self.swarm, self.progress.counts, slowest="slowest" in self.request.GET)

    @cached_property
    def tree(self) -> list[Branch]:
        return run_tree(self.mission)

    @cached_property
    def panels(self) -> list[slots.Panel]:
        return slots.for_mission(slots.Panel, self.mission)

    @cached_property
    def actions(self) -> list[slots.MissionAction]:
        return self._offered(slots.MissionAction)

    @cached_property
    def step_actions(self) -> list[slots.MissionAction]:
        return self._offered(slots.StepAction)

    def _offered(self, kind: type[slots.MissionAction]) -> list[slots.MissionAction]:
        return [action for action in slots.for_mission(kind, self.mission) if action.for_viewers or self.may_control]
