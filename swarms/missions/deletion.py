import time

from agents.errors import Refusal
from agents.models import Workspace
from swarms.engine.transactions import locked
from swarms.models import Budget, Mission, Result

BATCH = 2000  # rows a transaction, so that other missions never wait long for SQLite's one writer
REST_SECONDS = 0.11  # between transactions: a writer that SQLite keeps waiting looks again only every 0.1 s


def delete_mission(mission: Mission) -> None:
    while True:
        with locked(mission.pk) as current:
            if current.is_live:
                raise Refusal("The mission has not ended. Stop it first, and then delete it.")
            rows = Result.objects.filter(swarm__mission=current).order_by().values_list("pk", flat=True)
            if batch := list(rows[:BATCH]):
                Result.objects.filter(pk__in=batch).only("pk").delete()
            else:
                current.delete()
                Budget.objects.filter(pk=current.budget_id, missions=None).delete()
                return
        if len(batch) == BATCH:
            time.sleep(REST_SECONDS)


def forget_folder(instance: Workspace, **signal: object) -> None:
    """A deleted workspace's path would otherwise stay open to follow-ups, forks and mail, with no grant to check."""
    instance.missions.update(folder="")
