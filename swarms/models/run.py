import msgspec
from django.db import models

from agents.steps import Step
from swarms.models.usage import Metered

decode_step = msgspec.json.Decoder[Step](Step).decode


class Run(Metered):
    """One agent's life. A mission's parent has the mission's id; every other run descends from it."""

    class Role(models.TextChoices):
        PARENT = "parent"
        DELEGATE = "delegate"
        COORDINATOR = "coordinator"
        MICRO = "micro"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (Status.QUEUED, Status.RUNNING, Status.WAITING)

    id = models.CharField(primary_key=True, max_length=200)
    mission = models.ForeignKey("Mission", models.CASCADE, related_name="runs", db_index=False)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    result = models.ForeignKey("Result", models.CASCADE, null=True, related_name="runs")
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="runs")
    role = models.CharField(max_length=16, choices=Role)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    head_snapshot = models.JSONField(null=True)  # only where it is not the mission's or the swarm's head
    prompt = models.TextField(blank=True)  # the system prompt as last sent; a swarm holds that of its agents
    answer = models.TextField(blank=True)
    error = models.TextField(blank=True)
    step = models.PositiveIntegerField(default=0)  # model replies so far
    context_tokens = models.PositiveIntegerField(default=0)  # the size of its latest request
    started = models.FloatField(null=True)  # Unix time
    ended = models.FloatField(null=True)
    queue_seconds = models.FloatField(default=0)
    model_seconds = models.FloatField(default=0)
    tool_seconds = models.FloatField(default=0)

    class Meta:
        indexes = [models.Index(fields=["mission", "role"], name="runs_by_role")]

    def __str__(self) -> str:
        return self.id

    def history(self) -> list[Step]:
        return [decode_step(body) for body in self.steps.values_list("body", flat=True)]


class StoredStep(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="steps", db_index=False)
    number = models.PositiveIntegerField()  # its index in the run's history
    body = models.TextField()  # JSON as text, which unlike jsonb can hold an escaped NUL

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_step_per_number")]

    def __str__(self) -> str:
        return f"{self.run_id} step {self.number}"
