"""What tokens cost."""

from agents.llm.request import Price
from agents.steps import Usage


def known_price(provider: str, base_url: str, model: str) -> Price | None:
    return None


def cost_of(usage: Usage, price: Price) -> float:
    fresh = max(0, usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens)
    return (
        fresh * price.input
        + usage.cached_tokens * price.cached
        + usage.cache_write_tokens * price.cache_write
        + usage.output_tokens * price.output
    ) / 1e6
