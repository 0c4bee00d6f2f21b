from django.conf import settings
from django.db import models


class HeadEdit(models.Model):
    """The admin's layer of one head. It holds only what was changed there, so the rest follows the files."""

    name = models.SlugField(primary_key=True, max_length=100)
    changes = models.JSONField(default=dict, editable=False)  # field -> value, such as "authority.mutate": "ask"

    class Meta:
        verbose_name = "head"

    def __str__(self) -> str:
        return self.name


class ProjectTrust(models.Model):
    """A person's word that one exact version of a project's hydra.json may widen heads."""

    path = models.TextField()
    fingerprint = models.CharField(max_length=64, unique=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.path
