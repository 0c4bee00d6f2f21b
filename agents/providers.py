"""From a model's name to an endpoint, by way of the admin's providers and the environment."""

import os

from django.views.decorators.debug import sensitive_variables

from agents.errors import Refusal
from agents.llm.request import Endpoint
from agents.models import ModelOverride, Provider
from agents.models.provider import DEMO

VENDORS = ("openai", "anthropic")  # those that the environment alone can set up


def default_model() -> str:
    """The model of a head that names none, or "" if no provider is set up. Never the demo."""
    if named := _variable("HYDRA_MODEL"):
        return "" if named.startswith(f"{DEMO}/") else named
    stored = list(Provider.objects.order_by("pk"))
    chosen = [provider for provider in stored if provider.is_default]
    found = [next((row for row in stored if row.name == each.name), each) for each in environment_providers()]
    return next((f"{each.name}/{each.model}" for each in (*chosen, *found, *stored) if each.model), "")


def environment_providers() -> list[Provider]:
    """Unsaved providers, one for each vendor whose key or address is in the environment."""
    return [
        _as_in_environment(name) for name in VENDORS if _variable(f"{name}_API_KEY") or _variable(f"{name}_BASE_URL")
    ]


@sensitive_variables()
def resolve_endpoint(name: str) -> Endpoint:
    provider_name, _, model = name.partition("/")
    if not name:
        raise Refusal("No model is set up. Add a provider in the admin, or set OPENAI_API_KEY or ANTHROPIC_API_KEY.")
    if not provider_name or not model:
        raise Refusal(f"{name!r} is not a model's full name. Write provider/model, such as openai/gpt-4o-mini.")
    if provider_name == DEMO:
        return _demo(name)
    from agents.llm.prices import known_price

    provider = _provider(provider_name)
    override = (provider.overrides.filter(model=model).first() if provider.pk else None) or ModelOverride()
    return Endpoint(
        provider.name,
        model,
        provider.service.dialect,
        provider.url,
        provider.api_key.reveal() or environment_key(provider),
        free=provider.is_free,
        price=None if provider.is_free else override.price or known_price(provider.preset, provider.url, model),
        context_window=override.context_window,
        requests_per_minute=override.requests_per_minute,
        tokens_per_minute=override.tokens_per_minute,
        max_concurrency=override.max_concurrency,
    )


def environment_key(provider: Provider) -> str:
    """A key in the environment goes only to the address that the environment gives for it."""
    if provider.preset in VENDORS and provider.url == _as_in_environment(provider.preset).url:
        return _variable(f"{provider.preset}_API_KEY")
    return ""


def _provider(name: str) -> Provider:
    providers = {provider.name: provider for provider in (*environment_providers(), *Provider.objects.all())}
    if name not in providers:
        variable = f", or set {name.upper()}_API_KEY" if name in VENDORS else ""
        others = f" These are set up: {', '.join(providers)}." if providers else ""
        raise Refusal(f"No provider is named {name!r}. Add it in the admin{variable}.{others}")
    return providers[name]


def _demo(name: str) -> Endpoint:
    from agents.demo import demo_endpoint

    endpoint = demo_endpoint()
    if name != endpoint.name:
        raise Refusal(f"There is no model {name!r}. The demo model is {endpoint.name}.")
    return endpoint


def _as_in_environment(vendor: str) -> Provider:
    return Provider(name=vendor, preset=vendor, base_url=_variable(f"{vendor}_BASE_URL"))


def _variable(name: str) -> str:
    return os.environ.get(name.upper(), "").strip()
