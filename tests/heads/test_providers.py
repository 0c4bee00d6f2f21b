import pytest
from django.core.exceptions import ValidationError

from agents.errors import Refusal
from agents.llm.request import Price
from agents.models import ModelOverride, Provider
from agents.providers import default_model, resolve_endpoint

pytestmark = pytest.mark.django_db


def test_with_nothing_set_up_there_is_no_default_and_the_demo_never_is_one(monkeypatch):
    assert default_model() == ""
    assert resolve_endpoint("demo/rules").name == "demo/rules"
    monkeypatch.setenv("HYDRA_MODEL", "demo/rules")
    assert default_model() == ""


@pytest.mark.parametrize(
    ("name", "mend"),
    [("", "Add a provider"), ("gpt-4o", "provider/model"), ("openai/x", "OPENAI_API_KEY"), ("demo/x", "demo/rules")],
)
def test_a_model_that_cannot_be_reached_says_what_to_do(name, mend):
    with pytest.raises(Refusal, match=mend):
        resolve_endpoint(name)


@pytest.mark.parametrize(
    ("vendor", "url"), [("openai", "https://api.openai.com/v1"), ("anthropic", "https://api.anthropic.com")]
)
def test_a_key_in_the_environment_is_enough(monkeypatch, vendor, url):
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", "key\r\n")
    endpoint = resolve_endpoint(default_model())
    assert (endpoint.provider, endpoint.dialect, endpoint.base_url, endpoint.api_key) == (vendor, vendor, url, "key")
    assert endpoint.price.output > endpoint.price.input > 0


def test_an_address_without_a_key_is_enough_and_a_model_may_have_slashes(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1/")
    endpoint = resolve_endpoint("openai/org/model:7b")
    assert (endpoint.model, endpoint.base_url, endpoint.api_key) == ("org/model:7b", "http://127.0.0.1:1/v1", "")


def test_a_key_in_the_environment_goes_only_to_its_own_address(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    Provider.objects.create(name="usual", preset="openai")
    Provider.objects.create(name="openai", preset="openai", base_url="http://127.0.0.1:1/v1")
    assert [resolve_endpoint(f"{name}/x").api_key for name in ("usual", "openai")] == ["key", ""]


def test_the_more_deliberate_choice_is_the_default(monkeypatch):
    Provider.objects.create(name="any", preset="llamacpp")
    assert default_model() == "any/local"
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    assert default_model() == "openai/gpt-4o-mini"
    for name in ("first", "second"):
        Provider.objects.create(name=name, preset="ollama", default_model="m", is_default=True)
        assert default_model() == f"{name}/m"
    monkeypatch.setenv("HYDRA_MODEL", "any/other")
    assert default_model() == "any/other"


@pytest.mark.parametrize(
    ("preset", "free", "expected"), [("ollama", None, True), ("ollama", False, False), ("openai", None, False)]
)
def test_local_services_are_free_unless_a_person_says_otherwise(preset, free, expected):
    Provider.objects.create(name="p", preset=preset, free=free)
    assert resolve_endpoint("p/m").free is expected


def test_an_override_applies_to_its_model_alone():
    limits = {"context_window": 1, "requests_per_minute": 2, "tokens_per_minute": 3, "max_concurrency": 4}
    provider = Provider.objects.create(name="p", preset="openai")
    provider.overrides.create(model="gpt-4o", input_price=7, output_price=9, cached_price=0, **limits)
    endpoint, other = resolve_endpoint("p/gpt-4o"), resolve_endpoint("p/gpt-4o-mini")
    assert endpoint.price == Price(7, 9, 0, 7)
    assert {name: getattr(endpoint, name) for name in limits} == limits
    assert other.price.input < 7 and other.context_window is None


def test_half_a_price_is_refused():
    with pytest.raises(ValidationError, match="both"):
        ModelOverride(input_price=1).clean()


@pytest.mark.parametrize(
    "url",
    ["", "localhost:1", "ftp://x", "http://x:port", "http://me:pw@x", "http://x?key=1", "http://x/chat/completions"],
)
def test_a_wrong_address_is_refused(url):
    Provider(name="p", preset="other", default_model="m", base_url="http://ollama:11434/v1").full_clean()
    with pytest.raises(ValidationError, match="base_url"):
        Provider(name="p", preset="other", default_model="m", base_url=url).full_clean()
