"""What tokens cost and how many fit, from the catalogue that ships with genai-prices. Nothing is fetched."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from agents.llm.request import Price
from agents.steps import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice


@dataclass(frozen=True, slots=True)
class TieredPrice(Price):
    """A price that rises, for all of a call's tokens, once its input passes a size."""

    tiers: tuple[tuple[int, Price], ...]  # ascending


def known_price(provider: str, base_url: str, model: str) -> Price | None:
    if (listed := _listed(provider, base_url, model)) is None:
        return None
    prices = listed.get_prices(datetime.now(UTC))
    if (base := _price_at(prices, 0)) is None:
        return None
    starts = sorted({tier.start for rate in vars(prices).values() for tier in getattr(rate, "tiers", ())})
    tiers = tuple((start, _price_at(prices, start + 1) or base) for start in starts)
    return TieredPrice(base.input, base.output, base.cached, base.cache_write, tiers) if tiers else base


def known_window(provider: str, base_url: str, model: str) -> int | None:
    listed = _listed(provider, base_url, model)
    return listed.context_window if listed else None


def price_for(input_tokens: int, price: Price) -> Price:
    tiers = price.tiers if isinstance(price, TieredPrice) else ()
    return next((dearer for start, dearer in reversed(tiers) if input_tokens > start), price)


def cost_of(usage: Usage, price: Price) -> float:
    price = price_for(usage.input_tokens, price)
    fresh = max(0, usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens)
    return (
        fresh * price.input
        + usage.cached_tokens * price.cached
        + usage.cache_write_tokens * price.cache_write
        + usage.output_tokens * price.output
    ) / 1e6


@lru_cache(maxsize=256)
def _listed(provider: str, base_url: str, model: str) -> "ModelInfo | None":
    """By the service at that address, else by the provider's name, else by the vendor of a model so named."""
    from genai_prices.data_snapshot import get_snapshot

    vendor, _, bare = model.rpartition("/")
    for name, provider_id, url in (
        (model, None, base_url),
        (model, provider, None),
        (bare, vendor or None, None),
        (bare, None, None),
    ):
        with suppress(LookupError):
            return get_snapshot().find_provider_model(name, None, provider_id, url)[1]
    return None


def _price_at(prices: "ModelPrice", input_tokens: int) -> Price | None:
    def rate(name: str) -> float | None:
        listed = getattr(prices, f"{name}_mtok", None)
        passed = [tier.price for tier in getattr(listed, "tiers", ()) if input_tokens > tier.start]
        return None if listed is None else float(passed[-1] if passed else getattr(listed, "base", listed))

    fresh, output, cached = rate("input"), rate("output"), rate("cache_read")
    if fresh is None or output is None:
        return None
    return Price(fresh, output, fresh if cached is None else cached, rate("cache_write") or fresh)
