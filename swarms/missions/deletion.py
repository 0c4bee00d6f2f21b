"""Deleting a mission. A large one is hidden in one short transaction, and its rows are erased afterwards."""

import threading
import time
from collections.abc import Iterator
from typing import Any

from django.db import connection, transaction
from django.db.models import SET_NULL, ForeignObjectRel, QuerySet

from agents.errors import Refusal
from agents.models import Workspace
from swarms.engine import jobs
from swarms.engine.transactions import locked
from swarms.missions.batches import batches, delete_in_batches
from swarms.models import Budget, Mission, Result, StoredStep

FEW = 500  # a mission with no more rows of any kind goes at once

_erasing = threading.Lock()


def delete_mission(mission: Mission) -> None:
    with locked(mission.pk) as mission:
        if mission.is_live:
            raise Refusal("The mission has not ended. Stop it first, and then delete it.")
        if _is_small(mission):
            _finish(mission)
        else:
            _hide(mission)
            transaction.on_commit(start_erasing)


def start_erasing() -> None:
    """The process may exit without waiting for it: workers call this too, and carry on from wherever it stopped."""
    threading.Thread(target=_erase_on_own_connection, name="hydra-eraser", daemon=True).start()


def erase_hidden() -> None:
    with _erasing:
        for mission in Mission.with_hidden.filter(erase_after__lte=time.time()):
            _erase(mission)


def forget_folder(instance: Workspace, **signal: object) -> None:
    """A deleted workspace's path would otherwise stay open to follow-ups, forks and mail, with no grant to check."""
    Mission.with_hidden.filter(workspace=instance).update(folder="")


def _is_small(mission: Mission) -> bool:
    below = [Result.objects.filter(swarm__mission=mission), StoredStep.objects.filter(run__mission=mission)]
    return not any(rows.order_by()[FEW:].exists() for rows in [*below, *(rows for _, rows in _dependents(mission))])


def _hide(mission: Mission) -> None:
    """Features find missions through rows of their own, so those go now, as they would if the mission did."""
    jobs.retire(mission.jobs.all())
    for tie, rows in _dependents(mission):
        if tie.on_delete is SET_NULL:
            rows.update(**{tie.field.name: None})
        elif rows.model._meta.app_label != Mission._meta.app_label and not tie.hidden:
            rows.delete()
    Mission.objects.filter(pk=mission.pk).update(erase_after=0, idempotency_key="")


def _erase_on_own_connection() -> None:
    try:
        erase_hidden()
    finally:
        connection.close()


def _erase(mission: Mission) -> None:
    """From the leaves inwards, so that no deletion cascades far."""
    for swarm in mission.swarms.order_by("-number"):
        for keys in batches(swarm.results.all()):
            delete_in_batches(StoredStep.objects.filter(run__result__in=keys))
            Result.objects.filter(pk__in=keys).only("pk").delete()
    for tie, rows in _dependents(mission):
        if tie.on_delete is not SET_NULL:
            delete_in_batches(rows)
    _finish(mission)


def _finish(mission: Mission) -> None:
    """The budget goes with its last mission."""
    with transaction.atomic():
        budget = Budget.objects.filter(pk=mission.budget_id)
        list(budget.select_for_update())
        mission.delete()
        budget.filter(missions=None).delete()


def _dependents(mission: Mission) -> Iterator[tuple[ForeignObjectRel, QuerySet[Any]]]:
    for tie in mission._meta.get_fields(include_hidden=True):
        if isinstance(tie, ForeignObjectRel) and not tie.many_to_many:
            yield tie, QuerySet(tie.field.model).filter(**{tie.field.name: mission})
