from django.conf import settings
from django.db import models
from django.utils import timezone


class Upload(models.Model):
    """A bundle that one person may launch missions on."""

    bundle = models.CharField(primary_key=True, max_length=64)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="uploads")
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.bundle
