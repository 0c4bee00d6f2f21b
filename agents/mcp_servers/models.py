import hashlib
import json
import re
import shlex
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models, transaction

from agents.errors import Refusal
from agents.models.secret import Secret, SecretField

MAX_TOOL_NAME = 64  # the shortest limit among providers


class McpServer(models.Model):
    """A program or an address whose tools heads may list."""

    name = models.CharField(
        max_length=24,
        unique=True,
        validators=[RegexValidator(r"\A[a-z][a-z0-9-]*\Z", "Use small letters, digits and hyphens, a letter first.")],
        help_text="Its tools are named name__tool.",
    )
    command = models.CharField(
        max_length=2000,
        blank=True,
        help_text="For a stdio server, such as: uvx mcp-server-time. It runs as Hydra's account, with no sandbox.",
    )
    environment = SecretField(blank=True, help_text='Variables for the command: TOKEN=abc REGION="north east"')
    url = models.CharField("URL", max_length=1000, blank=True, help_text="For a streamable HTTP server, instead.")
    headers = SecretField(blank=True, help_text='Headers for the URL: Authorization="Bearer abc"')

    class Meta:
        ordering = ["name"]
        verbose_name = "MCP server"

    def __str__(self) -> str:
        return self.name

    @property
    def address(self) -> tuple[object, ...]:
        """All that a connection is made from."""
        return self.command, self.environment, self.url, self.headers

    def clean(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValidationError("Give either a command or a URL.")
        if self.url and not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", self.url):
            raise ValidationError({"url": "Write it as https://host/mcp. Credentials go in the headers."})
        for field, parse in (("command", words_of), ("environment", pairs_of), ("headers", headers_of)):
            try:
                parse(getattr(self, field))
            except Refusal as refusal:
                raise ValidationError({field: str(refusal)}) from None

    def store_tools(self, definitions: Mapping[str, str]) -> None:
        """Record what the server lists now. A read-only mark is for one definition, and does not outlive it."""
        if dict(self.tools.filter(listed=True).values_list("name", "definition")) == definitions:
            return
        with transaction.atomic():
            self.tools.exclude(name__in=definitions).update(listed=False)  # kept, so that `destructive` is too
            for name, definition in definitions.items():
                self.tools.filter(name=name).exclude(definition=definition).distrust()
                self.tools.update_or_create(name=name, defaults={"definition": definition, "listed": True})


class McpToolQuerySet(models.QuerySet["McpTool"]):
    def distrust(self) -> None:
        self.filter(level=McpTool.Level.READ).update(level=McpTool.Level.MUTATE)


class McpTool(models.Model):
    class Level(models.TextChoices):
        """The mildest first."""

        READ = "read", "Read-only"
        MUTATE = "mutate", "Changes things"
        DESTRUCTIVE = "destructive", "Destructive"

    server = models.ForeignKey(McpServer, models.CASCADE, related_name="tools")
    name = models.CharField(max_length=200)  # the server's own
    definition = models.TextField()  # JSON, kept as text so that it compares exactly
    level = models.CharField(max_length=12, choices=Level, default=Level.MUTATE)
    listed = models.BooleanField(default=True)

    objects = McpToolQuerySet.as_manager()

    class Meta:
        ordering = ["server_id", "name"]
        verbose_name = "tool"
        constraints = [models.UniqueConstraint(fields=["server", "name"], name="one_mcp_tool_per_name")]

    def __str__(self) -> str:
        return tool_name(self.server.name, self.name)

    @cached_property
    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = json.loads(self.definition)
        return details


def tool_name(server: str, tool: str) -> str:
    """A name that every provider accepts. One that had to be changed ends in a hash, so that two stay apart."""
    name = f"{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if plain == name and len(name) <= MAX_TOOL_NAME:
        return name
    return f"{plain[: MAX_TOOL_NAME - 9]}_{digest_of(tool)[:8]}"


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def words_of(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:
        raise Refusal("A quotation mark is not closed, or a backslash ends the line.") from None


def pairs_of(secret: Secret) -> dict[str, str]:
    words = words_of(secret.reveal())
    if not all(re.fullmatch(r"[\w-]+=.*", word, re.ASCII) for word in words):
        raise Refusal('Write NAME=value, with spaces between pairs, and quotes around a value with spaces: A="b c".')
    return dict(word.split("=", 1) for word in words)


def headers_of(secret: Secret) -> dict[str, str]:
    """Checked here, because the HTTP library's complaint would quote the secret."""
    headers = {name: value.strip() for name, value in pairs_of(secret).items()}
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise Refusal("A header has an unusual character. Copy it again.")
    return headers
