from functools import cached_property
from typing import TYPE_CHECKING, Self

import msgspec
from django.conf import settings
from django.db import models
from django.utils import timezone

from agents.heads.head import Head
from swarms.models import Mission, Run, Swarm
from swarms.teams.graph import Team
from swarms.teams.schedule import State

if TYPE_CHECKING:
    from django.contrib.auth.models import User

MODE = "team"


def is_team(mission: Mission) -> bool:
    return mission.mode == MODE


class SavedTeamQuerySet(models.QuerySet["SavedTeam"]):
    def for_user(self, user: "User | None") -> Self:
        return self.all() if user is None or user.is_staff else self.filter(owner=user)


class SavedTeam(models.Model):
    """A proposal that a person kept, as the files of a team folder."""

    name = models.CharField(max_length=100, unique=True)
    files = models.JSONField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    objects = SavedTeamQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Lineup(models.Model):
    """A mission's team as it stood at launch. It is kept apart from the mission, which every write reads."""

    mission = models.OneToOneField(Mission, models.CASCADE, primary_key=True, related_name="lineup")
    graph = models.JSONField()
    head_snapshots = models.JSONField()  # by member, with authority already narrowed

    def __str__(self) -> str:
        return self.team.title

    @cached_property
    def team(self) -> Team:
        return msgspec.convert(self.graph, Team)

    def head(self, name: str) -> Head:
        return msgspec.convert(self.head_snapshots[name], Head)

    def records(self) -> dict[int, "StepRecord"]:
        rows = StepRecord.objects.filter(mission=self.mission_id).select_related("run", "swarm").order_by("number")
        return {row.number: row for row in rows.defer("run__prompt", "run__head_snapshot", "swarm__prefix")}


class StepRecord(models.Model):
    """Where one step of a mission stands."""

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="team_steps", db_index=False)
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=16, default=State.PENDING.value)
    attempt = models.PositiveIntegerField(default=0)  # keys its runs, swarms and questions
    tries = models.PositiveIntegerField(default=0)  # attempts since a person last retried it
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="team_step")
    swarm = models.OneToOneField(Swarm, models.SET_NULL, null=True, related_name="team_step")
    output = models.TextField(blank=True)  # all that later steps are told: JSON, or a swarm's digest
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mission", "number"], name="one_record_per_step")]

    def __str__(self) -> str:
        return self.key

    @property
    def key(self) -> str:
        return f"{self.mission_id}.step{self.number}.{self.attempt}"


Records = dict[int, StepRecord]


def states_of(records: Records) -> dict[int, str]:
    return {number: record.state for number, record in records.items()}
