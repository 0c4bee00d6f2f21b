from functools import cached_property

import msgspec
from django.db import models

from agents.heads.head import Head
from swarms.findings.values import Field


class Briefed(models.Model):
    """What a mission or a swarm was started with."""

    head_snapshot = models.JSONField()
    field_specs = models.JSONField(default=list)
    options = models.JSONField(default=dict)  # choices, each under the name of the feature that reads it

    class Meta:
        abstract = True

    @cached_property
    def head(self) -> Head:
        return msgspec.convert(self.head_snapshot, Head)

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return msgspec.convert(self.field_specs, tuple[Field, ...])
