from django.conf import settings
from django.db import models
from django.utils import timezone


class Token(models.Model):
    """A program's right to act as a person. Only a hash of the secret is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=4)  # the secret's last characters, to tell tokens apart
    may_approve = models.BooleanField(default=False)  # off, so that an agent given one cannot approve its own calls
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name
