from swarms.models.job import Job, Watch, Worker
from swarms.models.mission import Budget, Event, ListedTarget, Mission, Steer
from swarms.models.run import Run, StoredStep
from swarms.models.swarm import LeadRow, Result, Swarm

__all__ = [
    "Budget",
    "Event",
    "Job",
    "LeadRow",
    "ListedTarget",
    "Mission",
    "Result",
    "Run",
    "Steer",
    "StoredStep",
    "Swarm",
    "Watch",
    "Worker",
]
