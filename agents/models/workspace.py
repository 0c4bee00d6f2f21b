from django.conf import settings
from django.db import models


class Workspace(models.Model):
    """A folder that missions may work in."""

    name = models.SlugField(unique=True)
    path = models.CharField(max_length=1000, help_text="The folder's absolute path, as workers see it.")
    users = models.ManyToManyField(
        settings.AUTH_USER_MODEL, blank=True, related_name="workspaces", help_text="Staff may use every workspace."
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
