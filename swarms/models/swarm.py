from functools import cached_property
from typing import Any

import msgspec
from django.db import models
from django.utils import timezone

from swarms.findings.values import Finding
from swarms.models.briefed import Briefed
from swarms.models.mission import TargetColumns
from swarms.models.usage import Effort, Metered


class Swarm(Briefed, Metered, Effort):
    mission = models.ForeignKey("Mission", models.CASCADE, related_name="swarms")
    parent = models.ForeignKey("Run", models.CASCADE, related_name="swarms")
    number = models.PositiveIntegerField()  # from 1 within its mission: what people and models call it
    origin = models.CharField(max_length=250, unique=True)  # the call that spawned it
    role = models.CharField(max_length=16, default="micro")  # of its agents: micro or coordinator
    objective = models.TextField(blank=True)
    prefix = models.TextField()  # the system prompt that its agents share
    size = models.PositiveIntegerField(default=0)
    quorum = models.PositiveIntegerField(null=True)
    on_trial = models.BooleanField(default=False)
    digest = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["mission", "number"], name="one_swarm_per_number")]

    def __str__(self) -> str:
        return f"Swarm {self.number}"


class Result(TargetColumns):
    """One row of a swarm's table. It exists, pending, from the moment of the spawn."""

    class Status(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        SUCCESS = "success"
        INCOMPLETE = "incomplete"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (Status.PENDING, Status.RUNNING)

    swarm = models.ForeignKey(Swarm, models.CASCADE, related_name="results", db_index=False)
    shard = models.PositiveIntegerField(default=0)
    attempt = models.PositiveIntegerField(default=1)
    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    # The finding. What is sorted, filtered or searched has a column of its own.
    summary = models.TextField(blank=True)
    fields = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    cause = models.CharField(max_length=100, blank=True)
    coverage = models.FloatField(null=True)
    top_confidence = models.FloatField(null=True)
    unsupported = models.PositiveIntegerField(default=0)
    details = models.JSONField(default=dict)  # the rest of it

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["swarm", "position"], name="one_result_per_position")]
        indexes = [models.Index(fields=["swarm", "status", "shard"], name="results_by_status")]

    def __str__(self) -> str:
        return self.target

    @cached_property
    def finding(self) -> Finding:
        return finding_from(*(getattr(self, column) for column in FINDING_COLUMNS))


FINDING_COLUMNS = ("status", "summary", "fields", "error", "cause", "coverage", "details")


def finding_from(*values: Any) -> Finding:
    """The finding in a row of `values_list(*FINDING_COLUMNS)`."""
    columns = dict(zip(FINDING_COLUMNS, values, strict=True))
    if columns["status"] == Result.Status.RUNNING:
        columns["status"] = "pending"
    return msgspec.convert(columns.pop("details") | columns, Finding)


def columns_from(finding: Finding) -> dict[str, Any]:
    details = msgspec.to_builtins(finding)
    return {
        **{column: details.pop(column, getattr(finding, column)) for column in FINDING_COLUMNS[:-1]},
        "top_confidence": max((lead.confidence for lead in finding.leads), default=None),
        "unsupported": len(finding.unsupported),
        "details": details,
    }


class LeadRow(models.Model):
    """An index of the leads in `Result.details`, so that the database can sort and page them."""

    swarm = models.ForeignKey(Swarm, models.CASCADE, related_name="leads", db_index=False)
    result = models.ForeignKey(Result, models.CASCADE, related_name="lead_rows")
    number = models.PositiveIntegerField()  # its index among the result's leads
    claim = models.TextField()
    confidence = models.FloatField()
    verified = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["swarm", "confidence"], name="leads_by_confidence")]

    def __str__(self) -> str:
        return self.claim
