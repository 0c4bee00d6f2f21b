import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from agents.llm.request import Dialect, Price
from agents.models.secret import SecretField

DEMO = "demo"


@dataclass(frozen=True, slots=True)
class Preset:
    label: str
    base_url: str
    model: str = ""
    dialect: Dialect = "openai"
    local: bool = False


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", "gpt-4o-mini"),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com", "claude-sonnet-4-5", "anthropic"),
    "gemini": Preset("Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-2.5-flash"),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1", "openai/gpt-4o-mini"),
    "azure": Preset("Azure OpenAI", ""),
    "ollama": Preset("Ollama", "http://127.0.0.1:11434/v1", local=True),
    "vllm": Preset("vLLM", "http://127.0.0.1:8000/v1", local=True),
    "llamacpp": Preset("llama.cpp", "http://127.0.0.1:8080/v1", "local", local=True),
    "other": Preset("Other, OpenAI-compatible", ""),
}


def validate_base_url(url: str) -> None:
    # Not Django's URLValidator, which refuses a container's name such as http://ollama:11434.
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url
    except ValueError:
        sound = False
    if not sound:
        raise ValidationError("Enter a whole address, such as http://127.0.0.1:11434/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValidationError("Leave out any user name, password, ? or #. A key belongs in the key field.")
    if parts.path.rstrip("/").endswith(("/chat/completions", "/messages")):
        raise ValidationError("Leave off /chat/completions or /v1/messages: Hydra adds it.")


class Provider(models.Model):
    """A server that answers model calls."""

    preset = models.CharField("service", max_length=20, choices={key: each.label for key, each in PRESETS.items()})
    name = models.SlugField(unique=True, help_text="Heads name a model as <b>name/model</b>.")
    base_url = models.CharField(
        "base URL",
        max_length=500,
        blank=True,
        validators=[validate_base_url],
        help_text="Empty means the service's usual address. For Azure: https://RESOURCE.openai.azure.com/openai/v1",
    )
    api_key = SecretField("API key", blank=True, help_text="Encrypted, and never shown again. Local servers need none.")
    default_model = models.CharField(
        max_length=200, blank=True, help_text="As the provider spells it. For Azure, the deployment's name."
    )
    is_default = models.BooleanField("use for heads that name no model", default=False)
    free = models.BooleanField(
        null=True,
        blank=True,
        choices=[(None, "Only if it is Ollama, vLLM or llama.cpp"), (True, "Yes"), (False, "No")],
        help_text="No budget applies to a free provider.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        if self.is_default:
            Provider.objects.exclude(pk=self.pk).update(is_default=False)

    @property
    def service(self) -> Preset:
        return PRESETS[self.preset]

    @property
    def url(self) -> str:
        return (self.base_url or self.service.base_url).rstrip("/")

    @property
    def model(self) -> str:
        return self.default_model or self.service.model

    @property
    def is_free(self) -> bool:
        return self.service.local if self.free is None else self.free

    def clean(self) -> None:
        errors = {}
        if self.name == DEMO:
            errors["name"] = "This name belongs to the built-in demo model. Choose another."
        if self.preset in PRESETS and not self.url:
            errors["base_url"] = "This service has no usual address, so enter yours."
        if self.preset in PRESETS and not self.model:
            errors["default_model"] = "Name a model that this server has."
        if self.default_model and not re.fullmatch(r"[!-~]+", self.default_model):
            errors["default_model"] = "Write the model's id, without spaces, such as gpt-4o-mini."
        if errors:
            raise ValidationError(errors)


def _price(label: str) -> "models.FloatField[float | None, float | None]":
    return models.FloatField(label, null=True, blank=True, validators=[MinValueValidator(0)])


def _limit(label: str) -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(label, null=True, blank=True, validators=[MinValueValidator(1)])


class ModelOverride(models.Model):
    """What a person knows about one model better than the price list or the server does."""

    provider = models.ForeignKey(Provider, models.CASCADE, related_name="overrides")
    model = models.CharField(max_length=200)
    input_price = _price("input price")
    output_price = _price("output price")
    cached_price = _price("cached input price")
    cache_write_price = _price("cache write price")
    context_window = _limit("context window")
    requests_per_minute = _limit("requests per minute")
    tokens_per_minute = _limit("tokens per minute")
    max_concurrency = _limit("calls at once")

    class Meta:
        ordering = ["model"]
        constraints = [models.UniqueConstraint(fields=["provider", "model"], name="one_override_per_model")]

    def __str__(self) -> str:
        return self.model

    @property
    def price(self) -> Price | None:
        if self.input_price is None or self.output_price is None:
            return None
        cached, written = (self.input_price if p is None else p for p in (self.cached_price, self.cache_write_price))
        return Price(self.input_price, self.output_price, cached, written)

    def clean(self) -> None:
        prices = (self.input_price, self.output_price, self.cached_price, self.cache_write_price)
        if self.price is None and any(price is not None for price in prices):
            raise ValidationError("Give both the input and the output price, or no price at all.")
