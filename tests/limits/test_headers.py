from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.llm.limits.headers import FIELDS, Allowance, read_allowances

seeded = settings(derandomize=True, deadline=None)


def reset_of(text):
    return read_allowances({"x-ratelimit-limit-tokens": "9", "x-ratelimit-reset-tokens": text})["tokens"].reset


def test_openai_headers():
    headers = {
        "X-RateLimit-Limit-Requests": "500",
        "x-ratelimit-remaining-requests": "499",
        "x-ratelimit-reset-requests": "120ms",
        "x-ratelimit-limit-tokens": "30000",
        "content-type": "text/event-stream",
    }
    assert read_allowances(headers) == {"requests": Allowance(500, 499, 0.12), "tokens": Allowance(30000, None, None)}


@pytest.mark.parametrize("measure", ["requests", "tokens", "input-tokens", "output-tokens"])
def test_anthropic_headers(measure):
    reset = (datetime.now(UTC) + timedelta(seconds=600)).strftime("%Y-%m-%dT%H:%M:%SZ")
    values = {"limit": "8000", "remaining": "0", "reset": reset}
    found = read_allowances({f"anthropic-ratelimit-{measure}-{name}": value for name, value in values.items()})
    assert found == {measure: (8000, 0, pytest.approx(600, abs=60))}


@pytest.mark.parametrize("limit", ["-1", "0", "", "nan", "inf", "1e400", "lots"])
def test_a_nonsensical_limit_is_no_limit(limit):
    assert read_allowances({"x-ratelimit-limit-tokens": limit, "x-ratelimit-remaining-tokens": "5"}) == {}


@seeded
@given(st.integers(0, 99), st.integers(0, 59), st.integers(0, 59_999))
def test_durations(hours, minutes, milliseconds):
    assert reset_of(f"{hours}h{minutes}m{milliseconds / 1000}s") == pytest.approx(
        hours * 3600 + minutes * 60 + milliseconds / 1000
    )
    assert reset_of(f"{milliseconds}ms") == pytest.approx(milliseconds / 1000)
    assert reset_of(str(minutes)) == minutes


@seeded
@given(
    st.dictionaries(
        st.sampled_from(sorted(FIELDS)),
        st.text() | st.text("0123456789.hms-") | st.floats().map(str) | st.datetimes().map(datetime.isoformat),
    )
)
def test_any_text_gives_usable_numbers_or_none(headers):
    for limit, remaining, reset in read_allowances(headers).values():
        assert 1 <= limit < float("inf")
        assert all(value is None or 0 <= value < float("inf") for value in (remaining, reset))
