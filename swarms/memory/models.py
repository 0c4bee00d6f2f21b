from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models

from swarms.models import Mission

if TYPE_CHECKING:
    from django.contrib.auth.models import User

MAX_NOTES = 8000  # characters
MAX_LESSON = 500
MAX_LESSONS = 20  # accepted, per head and owner


def kept_for(user: "User") -> models.Q:
    """Which notes and lessons are a person's. Staff also look after what missions without an owner have left."""
    return models.Q(owner=user) | models.Q(owner=None) if user.is_staff else models.Q(owner=user)


class Notebook(models.Model):
    """What a head has kept from one person's missions."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="notebooks")
    head_name = models.CharField(max_length=100)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["head_name"]
        constraints = [
            models.UniqueConstraint(fields=["owner", "head_name"], name="one_notebook_per_owner"),
            models.UniqueConstraint(fields=["head_name"], condition=models.Q(owner=None), name="one_unowned_notebook"),
        ]

    def __str__(self) -> str:
        return f"Notes of {self.head_name}"


class Review(models.Model):
    """The failures of a family of missions, once all its members have ended."""

    family = models.CharField(max_length=16, db_index=True)
    mission = models.ForeignKey(Mission, models.CASCADE, related_name="reviews")  # the last to end, which pays for it
    branches = models.PositiveIntegerField()
    groups = models.JSONField()
    finished = models.BooleanField(default=False)
    error = models.TextField(blank=True)  # why no lessons were proposed

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Review of {self.family}"


class Lesson(models.Model):
    """Advice for a head's prompt. It applies only to its owner's missions, and only once accepted."""

    class Status(models.TextChoices):
        PROPOSED = "proposed"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    review = models.ForeignKey(Review, models.SET_NULL, null=True, related_name="lessons")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="lessons")
    head_name = models.CharField(max_length=100)
    text = models.TextField()
    status = models.CharField(max_length=16, choices=Status, default=Status.PROPOSED)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
