import secrets

from django.db import models
from django.utils import timezone


def new_bundle_id() -> str:
    return secrets.token_hex(16)


class Bundle(models.Model):
    """A set of files that never changes. Its id is random, so equal bundles share chunks but no folder."""

    id = models.CharField(primary_key=True, max_length=64, default=new_bundle_id, editable=False)
    manifest = models.JSONField()  # a list of `store.StoredFile`
    used = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.id


class Chunk(models.Model):
    """A piece of a file, stored once however many files hold it."""

    digest = models.CharField(primary_key=True, max_length=64)  # SHA-256
    used = models.DateTimeField(default=timezone.now)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.digest
