import secrets
from typing import TYPE_CHECKING, ClassVar, Self

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.text import Truncator

from swarms.findings.values import Target
from swarms.models.briefed import Briefed
from swarms.models.usage import Metered

if TYPE_CHECKING:
    from django.contrib.auth.models import User

DEFAULT_BUDGET_USD = 5.0
DEFAULT_BUDGET_TOKENS = 5_000_000


def new_mission_id() -> str:
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(10))


class Budget(models.Model):
    """A hard cap that related missions share. Its row is also their lock: see `engine.transactions`."""

    limit_usd = models.FloatField(default=DEFAULT_BUDGET_USD)
    spent_usd = models.FloatField(default=0)
    # Tokens are counted only for calls whose price is unknown.
    limit_tokens = models.PositiveBigIntegerField(default=DEFAULT_BUDGET_TOKENS)
    spent_tokens = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"${self.spent_usd:.2f} of ${self.limit_usd:.2f}"


class MissionQuerySet(models.QuerySet["Mission"]):
    def visible_to(self, user: "User") -> Self:
        if user.is_staff:
            return self.all()
        return self.filter(models.Q(owner=user) | models.Q(pk__in=user.shared_missions.values("pk")))

    def controlled_by(self, user: "User") -> Self:
        """Sharing lets a person look; only the owner and staff may act."""
        return self.all() if user.is_staff else self.filter(owner=user)


class Unhidden(models.Manager["Mission"]):
    def get_queryset(self) -> models.QuerySet["Mission"]:
        return super().get_queryset().filter(erase_after=None)


MissionManager = Unhidden.from_queryset(MissionQuerySet)


class Mission(Briefed, Metered):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        PAUSED = "paused"
        SUCCEEDED = "succeeded"
        PARTIAL = "partial"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Pause(models.TextChoices):
        PERSON = "person"
        BUDGET = "budget"
        TRIAL = "trial"
        PROVIDER = "provider"
        CRASHES = "crashes"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    LIVE = (*ACTIVE, Status.PAUSED)
    # A feature that lets one mission start another adds the option with which it marks the new one.
    OFFSHOOT_OPTIONS: ClassVar[list[str]] = []

    id = models.CharField(primary_key=True, max_length=16, default=new_mission_id, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="missions")
    shared_with = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="shared_missions")
    idempotency_key = models.CharField(max_length=200, blank=True)

    mode = models.CharField(max_length=16, default="run")  # the kind of its first job: run, map, or a feature's
    goal = models.TextField()
    head_name = models.CharField(max_length=100)
    workspace = models.ForeignKey("agents.Workspace", models.SET_NULL, null=True, related_name="missions")
    folder = models.CharField(max_length=1000, blank=True)  # a local workspace, which ties the mission to its hosts
    bundle = models.CharField(max_length=64, blank=True)  # or uploaded files, which any worker can fetch
    budget = models.ForeignKey(Budget, models.PROTECT, related_name="missions")

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    paused_for = models.CharField(max_length=16, choices=Pause, blank=True)
    error = models.TextField(blank=True)  # why it failed, or why it is paused
    answer = models.TextField(blank=True)
    last_event = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    finished = models.DateTimeField(null=True)
    erase_after = models.FloatField(null=True)  # Unix time. Set, it hides a deleted mission, or a fork being copied

    objects = MissionManager()
    with_hidden = models.Manager()

    class Meta:
        ordering = ["-created"]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "idempotency_key"], condition=~models.Q(idempotency_key=""), name="one_launch_per_key"
            )
        ]

    def __str__(self) -> str:
        return Truncator(" ".join(self.goal[:400].split())).chars(90)

    def get_absolute_url(self) -> str:
        return f"/missions/{self.pk}/"

    def later_relatives(self) -> MissionQuerySet:
        """The missions that agents, not people, have started on its budget since, oldest first."""
        later = Mission.objects.filter(budget=self.budget_id, created__gt=self.created)
        return later.filter(options__has_any_keys=self.OFFSHOOT_OPTIONS).order_by("created")

    @property
    def is_live(self) -> bool:
        return self.status in self.LIVE

    @property
    def is_demo(self) -> bool:
        return self.head.model.startswith("demo/")


class TargetColumns(models.Model):
    position = models.PositiveIntegerField()
    target = models.TextField()
    objective = models.TextField(blank=True)
    cells = models.JSONField(default=list)  # pairs, because PostgreSQL reorders an object's keys
    size = models.PositiveBigIntegerField(default=0)

    class Meta:
        abstract = True

    def as_target(self) -> Target:
        return Target(self.target, self.objective, dict(self.cells), self.size)


class ListedTarget(TargetColumns):
    """A target given at launch, which the parent can deploy on by reference."""

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="listed_targets")

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.target


class Steer(models.Model):
    """A person's message that the parent has not read yet."""

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="steers")
    text = models.TextField()

    def __str__(self) -> str:
        return self.text


class Event(models.Model):
    """A change to a mission. Numbers have no gaps and follow commit order."""

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="events", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=32)
    at = models.FloatField()
    data = models.JSONField(default=dict)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["mission", "number"], name="one_event_per_number")]

    def __str__(self) -> str:
        return f"{self.number} {self.kind}"

    def as_message(self) -> dict[str, object]:
        return {"number": self.number, "kind": self.kind, "at": self.at, "data": self.data}
