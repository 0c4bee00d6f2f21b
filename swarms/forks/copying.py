"""Giving a branch its own copy of the work that was finished before it, so that it outlives its source."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import BigIntegerField, Case, CharField, Exists, F, OuterRef, Q, Subquery, Value, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast, Concat, Substr

from swarms.engine import bulk
from swarms.missions.batches import batches
from swarms.models import LeadRow, ListedTarget, Mission, Result, Run, StoredStep, Swarm
from swarms.models.usage import Effort, Metered

UNBILLED = {field.name: Value(0) for field in Metered._meta.fields}  # the source paid
UNWORKED = {field.name: Value(0) for field in Effort._meta.fields}


class Copier:
    """Of the swarms' runs it copies those that the parent still builds on: their spawners, and any with a proposal."""

    def __init__(self, source: Mission, branch: Mission, swarms: list[Swarm]) -> None:
        self.source, self.branch, self.swarms = source, branch, swarms

    def copy_frame(self, before: float) -> None:
        """The swarms and their spawners. These are few, and refer to each other, so call it in one transaction."""
        if not self.swarms:
            return
        bulk.copy(
            Swarm.objects.filter(pk__in=[swarm.pk for swarm in self.swarms]),
            mission_id=Value(self.branch.pk),
            parent_id=self._renamed("parent_id"),
            origin=Concat(Value(f"{self.branch.pk}:"), "number", output_field=CharField()),
            **UNBILLED,
            **UNWORKED,
        )
        coordinated = [swarm for swarm in self.swarms if swarm.role == Run.Role.COORDINATOR]
        for swarm in coordinated:
            self._copy_results(swarm, list(swarm.results.values_list("pk", flat=True)))
        delegates = self.source.runs.filter(role=Run.Role.DELEGATE, started__lt=before)
        coordinators = Run.objects.filter(result__swarm__in=coordinated)
        self._copy_runs([run for runs in (delegates, coordinators) for run in runs.values_list("pk", flat=True)])

    def copy_rest(self) -> None:
        """What may be large, in transactions of its own."""
        for keys in batches(self.source.listed_targets.all()):
            bulk.copy(ListedTarget.objects.filter(pk__in=keys), mission_id=Value(self.branch.pk))
        proposes = Exists(StoredStep.objects.filter(run=OuterRef("pk"), body__contains='"name":"propose_change"'))
        for swarm in self.swarms:
            if swarm.role != Run.Role.COORDINATOR:
                for keys in batches(swarm.results.all()):
                    with transaction.atomic():
                        self._copy_results(swarm, keys)
                for keys in batches(Run.objects.filter(proposes, result__swarm=swarm)):
                    with transaction.atomic():
                        self._copy_runs(keys)

    def _copy_results(self, swarm: Swarm, keys: Collection[int]) -> None:
        twin = Value(self.branch.swarms.values_list("pk", flat=True).get(number=swarm.number))
        bulk.copy(Result.objects.filter(pk__in=keys), swarm_id=twin)
        bulk.copy(LeadRow.objects.filter(result__in=keys), swarm_id=twin, result_id=_twin_result(Q(swarm=twin)))

    def _copy_runs(self, keys: Collection[str]) -> None:
        if not keys:
            return
        bulk.copy(
            Run.objects.filter(pk__in=keys),
            id=self._renamed("id"),
            mission_id=Value(self.branch.pk),
            parent_id=self._renamed("parent_id"),
            result_id=_twin_result(Q(swarm__mission=self.branch, swarm__number=OuterRef("result__swarm__number"))),
            job_id=Cast(Value(None), BigIntegerField()),
            status=Case(When(status__in=Run.OPEN, then=Value(Run.Status.CANCELLED.value)), default=F("status")),
            **UNBILLED,
        )
        bulk.copy(StoredStep.objects.filter(run__in=keys), run_id=self._renamed("run_id"))

    def _renamed(self, column: str) -> Combinable:
        """A run's id in the branch. It is marked, so that no copy has the id that a new run would be given."""
        below = Concat(Value(f"{self.branch.pk}.copy"), Substr(column, len(self.source.pk) + 1))
        is_parent = When(**{column: self.source.pk}, then=Value(self.branch.pk))
        return Case(is_parent, default=below, output_field=CharField())


def _twin_result(in_twin_swarm: Q) -> Subquery:
    return Subquery(Result.objects.filter(in_twin_swarm, position=OuterRef("result__position")).order_by().values("pk"))
