import time

from django.db import models

LEASE_SECONDS = 8.0  # how long a worker may be silent before its work goes to another


class JobQuerySet(models.QuerySet["Job"]):
    def asking(self) -> "JobQuerySet":
        """Those that wait for a person."""
        return self.filter(state=Job.State.WAITING, for_person=True)


class Job(models.Model):
    """Work that one worker at a time holds a lease on: a run, a shard of a swarm, or a feature's own kind."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        DONE = "done"

    mission = models.ForeignKey("Mission", models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=32)
    key = models.CharField(max_length=200)  # what it works on, in its kind's own terms
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    reason = models.TextField(blank=True)  # what it waits for
    for_person = models.BooleanField(default=False)
    afterwards = models.BooleanField(default=False)  # it runs although its mission has ended
    woken = models.BooleanField(default=False)  # while it ran, so it must not go to sleep
    token = models.PositiveIntegerField(default=0)  # the fence: each claim raises it, and each write checks it
    worker = models.CharField(max_length=200, blank=True)
    crashes = models.PositiveIntegerField(default=0)  # workers lost since it last stored a step
    due = models.FloatField(default=0)  # Unix time at which the sweeper steps in
    escrow_usd = models.FloatField(default=0)  # budget that its worker may spend without asking again
    escrow_tokens = models.FloatField(default=0)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_job_per_key")]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen__gt=time.time() - LEASE_SECONDS)


class Worker(models.Model):
    """An engine's last heartbeat."""

    name = models.CharField(primary_key=True, max_length=200)  # host:pid:random
    started = models.FloatField()
    seen = models.FloatField()
    jobs = models.PositiveIntegerField(default=0)
    agents = models.PositiveIntegerField(default=0)
    gauges = models.JSONField(default=list)  # its lanes and rates, one entry per model

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Watch(models.Model):
    """A browser has this run open, so its worker streams the reply as it comes."""

    run_id = models.CharField(primary_key=True, max_length=200)
    until = models.FloatField()

    def __str__(self) -> str:
        return self.run_id
