from typing import TYPE_CHECKING, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from swarms.models import Mission, Run

if TYPE_CHECKING:
    from django.contrib.auth.models import User


class ApprovalQuerySet(models.QuerySet["Approval"]):
    def pending(self) -> Self:
        return self.filter(status=Approval.Status.PENDING)

    def for_user(self, user: "User") -> Self:
        return self.all() if user.is_staff else self.filter(mission__owner=user)


class Approval(models.Model):
    """A person's say on one tool call. It is kept as the log of who allowed what, and when."""

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        DENIED = "denied"
        WITHDRAWN = "withdrawn"  # the mission ended, or the call would no longer do what was shown

    mission = models.ForeignKey(Mission, models.CASCADE, related_name="approvals")
    run = models.ForeignKey(Run, models.CASCADE, related_name="approvals")
    origin = models.CharField(max_length=250)  # the call
    head_name = models.CharField(max_length=100)
    tool = models.CharField(max_length=200)
    level = models.CharField(max_length=16)
    question = models.TextField(blank=True)  # its heading, if no model's call stands behind it
    preview = models.TextField()
    admin_only = models.BooleanField(default=False)
    each_time = models.BooleanField(default=False)  # no standing permission covers it
    created = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING, db_index=True)
    standing = models.BooleanField(default=False)  # it also allows this tool for the rest of the mission
    reason = models.TextField(blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    decider = models.CharField(max_length=200, blank=True)  # the name, which outlives the account
    decided = models.DateTimeField(null=True)

    objects = ApprovalQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["origin"], condition=~models.Q(status="withdrawn"), name="one_approval_per_call"
            )
        ]

    def __str__(self) -> str:
        return self.question or f"{self.head_name} wants to call {self.tool}"

    def get_absolute_url(self) -> str:
        return reverse("approvals:one", args=[self.pk])
