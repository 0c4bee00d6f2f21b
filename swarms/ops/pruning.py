"""Frees the space of old micro-agent transcripts, which are nearly all that Hydra stores.

Results stay, and so do the other agents' histories, from which a mission can be followed up or forked.
"""

from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from swarms.missions.batches import batches, delete_in_batches
from swarms.models import Mission, Run, StoredStep


def old_steps(ended_before: datetime) -> QuerySet[StoredStep]:
    return StoredStep.objects.filter(run__in=_old_runs(ended_before))


def prune_steps(ended_before: datetime) -> int:
    runs = _old_runs(ended_before)
    unpruned = runs.filter(Exists(StoredStep.objects.filter(run=OuterRef("pk"))))
    # Each batch tests its mission again, in case that has just been revived.
    return sum(
        delete_in_batches(StoredStep.objects.filter(run__in=runs.filter(pk__in=keys))) for keys in batches(unpruned)
    )


def _old_runs(ended_before: datetime) -> QuerySet[Run]:
    runs = Run.objects.filter(role=Run.Role.MICRO, mission__finished__lt=ended_before)
    return runs.exclude(mission__status__in=Mission.LIVE).exclude(status__in=Run.OPEN)
