from ipaddress import ip_network

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from agents.errors import Refusal
from agents.internet.addresses import Network
from agents.internet.sites import web_url
from agents.models.secret import SecretField

BRAVE = "https://api.search.brave.com"


class SearchService(models.Model):
    """What `web_search` asks: the oldest that is enabled."""

    class Kind(models.TextChoices):
        SEARXNG = "searxng", "SearXNG"
        BRAVE = "brave", "Brave Search"

    kind = models.CharField(max_length=16, choices=Kind, default=Kind.SEARXNG)
    address = models.CharField(
        max_length=500, blank=True, help_text="SearXNG's, such as http://localhost:8080. Leave it empty for Brave."
    )
    key = SecretField("API key", blank=True, help_text="For Brave.")
    per_minute = models.PositiveIntegerField(
        "searches per minute", default=60, validators=[MinValueValidator(1)], help_text="They are spaced evenly."
    )
    enabled = models.BooleanField(default=True, help_text="If several are, the oldest is used.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def endpoint(self) -> str:
        path = "/res/v1/web/search" if self.kind == self.Kind.BRAVE else "/search"
        return (self.address or BRAVE).rstrip("/").removesuffix(path) + path

    def clean(self) -> None:
        if self.kind == self.Kind.BRAVE and not self.key:
            raise ValidationError({"key": "Brave needs an API key."})
        if self.kind == self.Kind.SEARXNG and not self.address:
            raise ValidationError({"address": "SearXNG needs its address."})
        if self.address:
            if "://" not in self.address:  # it would be taken for https, which a local SearXNG seldom speaks
                raise ValidationError({"address": "Begin it with http:// or https://."})
            try:
                self.address = str(web_url(self.address).with_query(None))
            except Refusal:
                raise ValidationError({"address": "Write it as http://host:port, with no password."}) from None


def search_service() -> SearchService | None:
    return SearchService.objects.filter(enabled=True).first()


class PrivateNetwork(models.Model):
    """Addresses that `fetch_url` may connect to although they are not public."""

    network = models.CharField(
        max_length=50,
        unique=True,
        help_text="An address such as 10.1.2.3, or a range such as 10.1.0.0/16. Everyone's missions may then read it.",
    )
    note = models.CharField(max_length=200, blank=True, help_text="What is there.")

    class Meta:
        ordering = ["network"]

    def __str__(self) -> str:
        return self.network

    def clean(self) -> None:
        try:
            ip_network(self.network)
        except ValueError:
            raise ValidationError({"network": "Write an IP address, or a range such as 10.1.0.0/16."}) from None


def listed_networks() -> list[Network]:
    return [ip_network(network) for network in PrivateNetwork.objects.values_list("network", flat=True)]
