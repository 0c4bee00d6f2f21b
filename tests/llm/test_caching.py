import asyncio

import msgspec
import pytest

from agents.llm.client import WIRES
from agents.llm.request import Endpoint, Prefix, Request
from agents.steps import UserMessage

NOTES = "A long inherited note. " * 400


async def test_siblings_read_the_prefix_that_the_first_one_wrote(ask):
    prefix = Prefix(NOTES, shared=True)
    first, second = [await ask(UserMessage(f"Target: {name}"), to="anthropic", prefix=prefix) for name in "ab"]
    assert first.usage.cache_write_tokens == second.usage.cached_tokens > 2000
    assert first.usage.cached_tokens == second.usage.cache_write_tokens == 0


async def test_siblings_sent_before_the_first_reply_begins_all_pay_to_write(ask, simulator):
    both_here = asyncio.Barrier(2)

    @simulator.play
    async def model(asked):
        await both_here.wait()

    replies = await asyncio.gather(*(ask(to="anthropic", prefix=Prefix(NOTES, shared=True)) for _ in range(2)))
    assert [reply.usage.cached_tokens for reply in replies] == [0, 0]


async def test_a_parent_reads_its_own_history_from_the_cache(ask):
    first = await ask(UserMessage(NOTES), to="anthropic")
    second = await ask(UserMessage(NOTES), first, UserMessage("And then?"), to="anthropic")
    assert second.usage.cached_tokens == first.usage.input_tokens


def body_for(wire, target="a"):
    return wire.body(Request(Prefix(NOTES, shared=True), [UserMessage(target)]))


@pytest.mark.parametrize(
    ("host", "model", "fields"),
    [
        ("api.openai.com", "gpt-4o-mini", {"key"}),
        ("api.openai.com", "gpt-5.6", {"key", "options", "breakpoint"}),
        ("other.invalid", "gpt-5.6", set()),
    ],
)
def test_openais_cache_fields_go_only_where_they_are_accepted(host, model, fields):
    wire = WIRES["openai"](Endpoint("openai", model, "openai", f"https://{host}/v1"))
    sent = msgspec.json.encode(body_for(wire)).decode()
    assert {field for field in ("key", "options", "breakpoint") if f"prompt_cache_{field}" in sent} == fields
    assert body_for(wire, "a").get("prompt_cache_key") == body_for(wire, "b").get("prompt_cache_key")


def test_a_refused_breakpoint_is_dropped_with_its_options():
    wire = WIRES["openai"](Endpoint("openai", "gpt-5.6", "openai", "https://api.openai.com/v1"))
    assert wire.adapt(body_for(wire), "unknown parameter: 'messages[0].content[0].prompt_cache_breakpoint'")
    assert b"explicit" not in msgspec.json.encode(body_for(wire))
