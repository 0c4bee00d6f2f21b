import pytest

from agents.llm.prices import cost_of, known_price
from agents.llm.request import Price
from agents.steps import Usage

MINI = Price(0.15, 0.6, 0.075, 0.15)


@pytest.mark.parametrize(
    ("provider", "base_url", "model", "price"),
    [
        ("openai", "https://api.openai.com/v1", "gpt-4o-mini", MINI),
        ("other", "http://127.0.0.1:1/v1", "gpt-4o-mini", MINI),
        ("anthropic", "http://127.0.0.1:1", "openai/gpt-4o-mini", MINI),
        ("openai", "https://api.openai.com/v1", "no-such-model", None),
    ],
)
def test_a_price_follows_the_service_else_the_models_vendor(provider, base_url, model, price):
    assert known_price(provider, base_url, model) == price


def test_cache_reads_and_writes_have_their_own_prices():
    assert cost_of(Usage(1000, 600, 300, 50), Price(3, 15, 0.3, 3.75)) == pytest.approx((300 + 180 + 1125 + 750) / 1e6)


def test_a_long_prompt_pays_the_higher_tier():
    price = known_price("anthropic", "https://api.anthropic.com", "claude-sonnet-4-5")
    assert [cost_of(Usage(tokens), price) for tokens in (100_000, 300_000)] == pytest.approx([0.3, 1.8])
