"""Frees the space of old micro-agent transcripts, which are nearly all that Hydra stores.

Results stay, and so do the other agents' histories, from which a mission can be followed up or forked.
"""

from datetime import datetime

from django.db.models import QuerySet

from swarms.models import Mission, Run, StoredStep

BATCH = 2000  # rows a statement, so that the engine never waits long for SQLite's one writer


def old_steps(ended_before: datetime) -> QuerySet[StoredStep]:
    return (
        StoredStep.objects.filter(run__role=Run.Role.MICRO, run__mission__finished__lt=ended_before)
        .exclude(run__mission__status__in=Mission.LIVE)
        .exclude(run__status__in=Run.OPEN)
    )


def prune_steps(ended_before: datetime) -> int:
    steps, removed, after = old_steps(ended_before), 0, 0
    while batch := list(steps.filter(pk__gt=after).order_by("pk").values_list("pk", flat=True)[:BATCH]):
        # The delete tests the mission again, in case it has just been revived.
        removed += steps.filter(pk__in=batch).delete()[0]
        after = batch[-1]
    return removed
