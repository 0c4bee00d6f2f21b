"""A conversation's rows change only under the lock that its missions share."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from agents.heads.head import Head
from swarms.findings.text import one_line
from swarms.models import Budget, Mission, Run

if TYPE_CHECKING:
    from django.contrib.auth.models import User


class ConversationQuerySet(models.QuerySet["Conversation"]):
    def for_user(self, user: "User") -> Self:
        """One whose missions have all been deleted is nobody's."""
        kept = self.filter(models.Exists(Member.objects.filter(mailbox__conversation=models.OuterRef("pk"))))
        return kept if user.is_staff else kept.filter(owner=user)


class Conversation(models.Model):
    """The mail that one launched mission set off."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="conversations")
    budget = models.ForeignKey(Budget, models.CASCADE, related_name="conversations")
    goal = models.TextField()  # of its first mission, so in a person's words
    counted_after = models.BigIntegerField(default=0)  # the last message before a person spoke: limits start there
    created = models.DateTimeField(default=timezone.now)

    objects = ConversationQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return one_line(self.goal, 90)

    def get_absolute_url(self) -> str:
        return reverse("mail:conversation", args=[self.pk])

    @property
    def missions(self) -> models.QuerySet[Mission]:
        return Mission.objects.filter(member__mailbox__conversation=self).order_by("member")

    @property
    def messages(self) -> models.QuerySet["Message"]:
        return Message.objects.filter(mailbox__conversation=self)

    @property
    def counted_messages(self) -> models.QuerySet["Message"]:
        return self.messages.filter(pk__gt=self.counted_after).exclude(sender=None)


class Mailbox(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="mailboxes")
    head_name = models.CharField(max_length=100)
    head_snapshot = models.JSONField()  # as it joined, so that an approval covers each of its missions
    problem = models.TextField(blank=True)  # why no mission could be started for its mail

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["conversation", "head_name"], name="one_mailbox_per_head")]

    def __str__(self) -> str:
        return self.head_name

    @cached_property
    def head(self) -> Head:
        return msgspec.convert(self.head_snapshot, Head)

    @property
    def missions(self) -> models.QuerySet[Mission]:
        return Mission.objects.filter(member__mailbox=self).order_by("member")

    def live_mission(self) -> Mission | None:
        return self.missions.filter(status__in=Mission.LIVE).first()


class Member(models.Model):
    """A mission that reads a mailbox."""

    mission = models.OneToOneField(Mission, models.CASCADE, related_name="member")
    mailbox = models.ForeignKey(Mailbox, models.CASCADE, related_name="members")

    def __str__(self) -> str:
        return f"{self.mission_id} for {self.mailbox}"


class Message(models.Model):
    mailbox = models.ForeignKey(Mailbox, models.CASCADE, related_name="messages")
    sender = models.ForeignKey(Mailbox, models.CASCADE, null=True, related_name="sent")  # None for a person
    author = models.CharField(max_length=200)  # the head's name, or the person's
    origin = models.CharField(max_length=250, blank=True, db_index=True)  # the call that sent it
    text = models.TextField()
    hop = models.PositiveIntegerField(default=0)  # its distance from what a person last said
    created = models.DateTimeField(default=timezone.now)
    read = models.DateTimeField(null=True)
    read_by = models.ForeignKey(Mission, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["origin"], condition=~models.Q(origin=""), name="one_message_per_call")
        ]

    def __str__(self) -> str:
        return f"{self.author} to {self.mailbox}"


class Delegation(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, related_name="delegation")
    origin = models.CharField(max_length=250, unique=True)  # the call that started it
    depth = models.PositiveIntegerField()
    task = models.TextField()
    mail_to = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")  # until the result is read

    def __str__(self) -> str:
        return self.run_id
