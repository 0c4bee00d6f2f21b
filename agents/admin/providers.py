import os
from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.core.validators import RegexValidator
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from agents.admin.base import StackedInline
from agents.admin.secrets import SecretsAdmin, SecretsForm
from agents.errors import Refusal
from agents.llm.errors import ModelError
from agents.models import ModelOverride, Provider
from agents.models.provider import PRESETS
from agents.providers import default_model, environment_key, environment_providers, resolve_endpoint

FITS_A_HEADER = RegexValidator(r"\A[!-~]+\Z", "A key has no spaces or unusual characters. Copy it again.")


class ProviderForm(SecretsForm):
    destination_fields = ("preset", "base_url")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "api_key" in self.fields:  # absent for a person who may only look
            self.fields["api_key"].validators.append(FITS_A_HEADER)


class OverrideInline(StackedInline):
    model = ModelOverride
    extra = 0
    verbose_name = "model"
    verbose_name_plural = "Prices and limits by model"
    fieldsets = [
        (
            None,
            {
                "description": "Prices are US dollars per million tokens. Hydra finds out what you leave empty.",
                "fields": [
                    "model",
                    ("input_price", "output_price", "cached_price", "cache_write_price"),
                    ("context_window", "requests_per_minute", "tokens_per_minute", "max_concurrency"),
                ],
            },
        )
    ]


class ProviderAdmin(SecretsAdmin):
    form = ProviderForm
    inlines = [OverrideInline]
    actions = ["test_connection"]
    list_display = ["name", "preset", "address", "first_model", "key", "cost"]

    @admin.display(description="address")
    def address(self, provider: Provider) -> str:
        return provider.url

    @admin.display(description="default model")
    def first_model(self, provider: Provider) -> str:
        return provider.model

    @admin.display(description="key")
    def key(self, provider: Provider) -> str:
        return "From the environment" if not provider.api_key and environment_key(provider) else str(provider.api_key)

    @admin.display(description="cost")
    def cost(self, provider: Provider) -> str:
        return "Free" if provider.is_free else "Budgeted"

    @admin.action(description="Test connection", permissions=["change"])
    def test_connection(self, request: HttpRequest, providers: Iterable[Provider]) -> None:
        from agents.llm.probe import check_connection

        for provider in providers:
            try:
                outcome = check_connection(resolve_endpoint(f"{provider.name}/{provider.model}"))
            except (ModelError, Refusal) as error:
                messages.error(request, f"The test of {provider} failed. {error}")
            else:
                messages.success(request, f"The test of {provider} passed. {outcome}")

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if request.POST.get("_continue") == "test":
            # After the commit, or a slow provider would hold SQLite's write lock.
            transaction.on_commit(lambda: self.test_connection(request, [form.instance]))

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        # Only the preset comes from the link: one that could fill in the address could send a key astray.
        preset = request.GET.get("preset", "")
        chosen = {"preset": preset, "name": preset} if preset in PRESETS else {}
        return {**chosen, "is_default": not default_model()}

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context["presets"] = {key: {"base_url": p.base_url, "default_model": p.model} for key, p in PRESETS.items()}
        return super().render_change_form(request, context, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        context = {
            "default_model": default_model(),
            "default_is_fixed": bool(os.environ.get("HYDRA_MODEL")),
            "from_environment": environment_providers(),
            "presets": PRESETS,
        }
        return super().changelist_view(request, context)
