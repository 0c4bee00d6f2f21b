from collections.abc import Iterable
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import models

from agents.errors import Refusal
from agents.models.secret import SecretField
from agents.sources.pool import connect
from agents.sources.source import Source


class DataSource(models.Model):
    """A database that heads may read with `sql`, if they list it."""

    name = models.SlugField(unique=True, help_text="A head lists this name under its data sources.")
    description = models.CharField(max_length=500, blank=True, help_text="What it holds. Agents read this.")
    address = models.CharField(
        max_length=1000,
        help_text="The absolute path of a SQLite file, or postgresql://reader@host:5432/database?sslmode=require",
    )
    password = SecretField(blank=True, help_text="For PostgreSQL. The role should be granted SELECT and no more.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def source(self) -> Source:
        return Source(self.name, self.address, self.password, self.description)

    def clean(self) -> None:
        if not self.address:
            return
        try:
            if self.source.is_postgres:
                account_of(self.address)
            elif Path(self.address).is_absolute():
                connect(self.source).close()
            else:
                raise Refusal("Write a SQLite file's whole path, or an address that starts with postgresql://.")
        except Refusal as refusal:
            raise ValidationError({"address": str(refusal)}) from None


def sources_named(names: Iterable[str]) -> dict[str, Source]:
    return {row.name: row.source for row in DataSource.objects.filter(name__in=names)}


def account_of(address: str) -> tuple[str, str, str]:
    """The role, host and port of a PostgreSQL address."""
    import psycopg

    try:
        parts = psycopg.conninfo.conninfo_to_dict(address)
    except psycopg.Error:
        raise Refusal("This is not a valid address. Write it as postgresql://reader@host:5432/database.") from None
    if parts.keys() & {"password", "sslpassword"}:
        raise Refusal("Take the password out of the address, and put it in its own field, where it is encrypted.")
    if not parts.keys() >= {"user", "host", "dbname"}:
        raise Refusal("Name the role, the host and the database, as in postgresql://reader@host:5432/database.")
    return str(parts["user"]), str(parts["host"]).lower(), str(parts.get("port", 5432))
