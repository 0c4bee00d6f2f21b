from typing import cast

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from agents.errors import Refusal
from agents.heads.head import Authority
from agents.registry.download import check_url
from agents.registry.manifest import Kind, Manifest

PUBLIC_INDEX = "https://raw.githubusercontent.com/richarddun/tao-agents/HEAD/tao.json"


class Package(models.Model):
    """An installed package. This row is the truth, and each machine writes its own copy of the files from it."""

    name = models.CharField(primary_key=True, max_length=100)
    kind = models.CharField(max_length=8)
    title = models.CharField(max_length=100)
    version = models.CharField(max_length=40, blank=True)
    description = models.TextField(blank=True)
    authority = models.JSONField()
    index_url = models.CharField(max_length=500)
    revision = models.CharField(max_length=40)
    sha256 = models.CharField(max_length=64)  # the tree hash
    digests = models.JSONField()  # path -> the SHA-256 of that file
    bundle = models.CharField(max_length=64)
    requires = models.JSONField(default=list)
    requested = models.BooleanField(default=False)  # for its own sake, and not only because another requires it
    installed = models.DateTimeField(default=timezone.now)
    installed_by = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def manifest(self) -> Manifest:
        """As it was installed, whatever has become of the file. It has no body."""
        return Manifest(
            cast(Kind, self.kind),
            self.name,
            self.title,
            self.version,
            self.description,
            Authority(**self.authority),
            {},
        )


class IndexAddress(models.Model):
    url = models.CharField("URL", max_length=500, unique=True, help_text="The address of a registry's tao.json.")
    enabled = models.BooleanField(default=True, help_text="Offer its packages on the Registry page and to agents.")

    class Meta:
        ordering = ["pk"]
        verbose_name, verbose_name_plural = "index", "indexes"

    def __str__(self) -> str:
        return self.url

    def clean(self) -> None:
        try:
            check_url(self.url)
        except Refusal as refusal:
            raise ValidationError({"url": str(refusal)}) from None


def index_urls() -> list[str]:
    """In the order in which a name is looked up: your own, and then the public one."""
    enabled = dict(IndexAddress.objects.values_list("url", "enabled"))
    enabled[PUBLIC_INDEX] = enabled.pop(PUBLIC_INDEX, True)
    return [url for url in enabled if enabled[url]]
