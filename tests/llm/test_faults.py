import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.llm.errors import Fault, ModelError
from agents.llm.faults import retry_after
from agents.llm.probe import check_connection
from agents.steps import UserMessage
from tests.support.services import free_port
from tests.support.simulator import fail, raw

ERRORS = {
    Fault.UNUSABLE: [
        fail(401, "Incorrect API key provided"),
        fail(400, body=[{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}]),
        fail(403, "Not for this region"),
        fail(429, "You exceeded your current quota", code="insufficient_quota"),
        fail(429, code="credit_balance_exhausted"),
        fail(429, code="project_spend_limit_exceeded"),
        fail(429, body={"error": {"type": "rate_limit_error", "details": {"code": "enforced_spend_limit_reached"}}}),
        fail(400, "Your credit balance is too low to access the API"),
        fail(404, body={"error": 'model "x" not found, try pulling it first'}),
        fail(400, "x is not a valid model ID"),
        fail(400, "registry/x does not support tools"),
        fail(301, body=""),
        raw(b"<html></html>", content_type="text/html"),
    ],
    Fault.THROTTLED: [
        fail(429, body=""),
        fail(429, body=[{"error": {"message": "You exceeded your current quota", "status": "RESOURCE_EXHAUSTED"}}]),
    ],
    Fault.TRANSIENT: [
        *map(fail, (408, 409, 500, 503, 529)),
        fail(502, body="<h1>Bad gateway</h1>"),
        fail(400, headers={"x-should-retry": "true"}),
    ],
    Fault.CONTEXT_TOO_LONG: [
        fail(400, "This model's maximum context length is 8192 tokens", code="context_length_exceeded"),
        fail(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        fail(400, "request (9000 tokens) exceeds the available context size (4096 tokens)"),
        fail(429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000", code="rate_limit_exceeded"),
        fail(413),
    ],
    Fault.REJECTED: [
        fail(400, "Invalid schema for function 'read'"),
        fail(403, "Your input was flagged by moderation"),
        fail(422, body={"detail": [{"msg": "Wrong type", "input": "The cheque bounced for insufficient funds."}]}),
    ],
}


async def failure_of(call):
    with pytest.raises(ModelError) as failed:
        await call
    return failed.value


@pytest.mark.parametrize(("fault", "answer"), [(fault, each) for fault in ERRORS for each in ERRORS[fault]])
async def test_an_error_is_classified_and_not_retried(ask, simulator, fault, answer):
    simulator.play(answer)
    assert ((await failure_of(ask())).fault, len(simulator.requests)) == (fault, 1)


async def test_no_message_holds_a_key(ask, simulator, dialect):
    simulator.play(fail(401, "Wrong key my-own-secret (sk-proj-abcd****wxyz) via http://user:word@proxy"))
    error = await failure_of(ask(to=simulator.endpoint(dialect, api_key="my-own-secret")))
    assert str(error).endswith("check the key (HTTP 401): Wrong key [key] ([key]) via http://proxy")


@pytest.mark.parametrize(
    "wrong", [{"base_url": "localhost/v1"}, {"base_url": "http://127.0.0.1:x"}, {"api_key": "secret\nkey"}]
)
async def test_a_malformed_endpoint_is_unusable(ask, simulator, wrong):
    error = await failure_of(ask(to=simulator.endpoint(**wrong)))
    assert error.fault is Fault.UNUSABLE
    assert "secret" not in str(error)


async def test_a_server_that_is_down_is_worth_retrying(ask, simulator):
    error = await failure_of(ask(to=simulator.endpoint(base_url=f"http://127.0.0.1:{free_port()}/v1")))
    assert error.fault is Fault.TRANSIENT


async def test_text_that_cannot_be_encoded_fails_only_its_own_call(ask):
    assert (await failure_of(ask(UserMessage("\udc80")))).fault is Fault.REJECTED


NOW = {"date": "Sun, 06 Nov 1994 08:49:30 GMT"}


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "3"}, 3),
        ({"retry-after": "0.25"}, 0.25),
        ({"retry-after": "1", "retry-after-ms": "120"}, 0.12),
        ({"retry-after": "Sun, 06 Nov 1994 08:49:37 GMT"} | NOW, 7),
        ({"retry-after": "Sunday, 06-Nov-94 08:49:37 GMT"} | NOW, 7),
        ({"retry-after": "Sun Nov  6 08:49:37 1994"} | NOW, 7),
        ({"retry-after": "Sun, 06 Nov 1994 08:49:37 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
async def test_retry_after_in_every_form(ask, simulator, headers, seconds):
    simulator.play(fail(429, headers=headers))
    assert (await failure_of(ask())).retry_after == seconds


async def test_a_delay_in_the_body_counts_too(ask, simulator):
    simulator.play(fail(429, body=[{"error": {"details": [{"retryDelay": "12s"}]}}]))
    assert (await failure_of(ask())).retry_after == 12


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text() | st.floats().map(str))
def test_no_retry_after_gives_a_senseless_wait(value):
    assert 0 <= (retry_after({"retry-after": value}) or 0) < float("inf")


def test_the_connection_check_makes_a_real_call(simulator, dialect):
    assert "answered" in check_connection(simulator.endpoint(dialect))
    simulator.play(fail(401))
    with pytest.raises(ModelError, match="API key"):
        check_connection(simulator.endpoint(dialect))
