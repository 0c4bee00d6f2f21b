import asyncio

import pytest

from agents.llm.errors import Fault, ModelError
from agents.steps import UserMessage

LLAMA = {"/props": {"default_generation_settings": {"n_ctx": 2048}}}


def ollama(tokens):
    return {"/api/ps": {"models": [{"name": "other"}, {"name": "small:latest", "context_length": tokens}]}}


@pytest.mark.parametrize(
    ("pages", "changes", "window"),
    [
        (LLAMA, {}, 2048),
        (LLAMA, {"context_window": 999}, 999),
        (ollama(8192), {"model": "small"}, 8192),
        (ollama(None), {"model": "small"}, 4096),
        ({"/v1/models": {"data": [{"id": "x"}, {"id": "small", "max_model_len": 32768}]}}, {"model": "small"}, 32768),
        ({}, {"model": "gpt-4o-mini"}, 128_000),
        ({"/props": [1], "/api/ps": {"models": 1}, "/v1/models": {"data": [1]}}, {"model": "small"}, None),
    ],
)
async def test_the_window_is_the_admins_else_the_servers_else_the_models(
    model_client, simulator, dialect, pages, changes, window
):
    simulator.pages = pages
    assert await model_client.context_window(simulator.endpoint(dialect, **changes)) == window


async def test_siblings_share_one_enquiry(model_client, simulator):
    asked = []
    simulator.pages["/props"] = lambda: asked.append(1) or LLAMA["/props"]
    await asyncio.gather(*(model_client.context_window(simulator.endpoint()) for _ in range(20)))
    assert (await model_client.context_window(simulator.endpoint()), len(asked)) == (2048, 1)


async def test_ollama_is_made_to_load_the_model_so_that_it_has_a_window(model_client, simulator):
    simulator.pages = {"/api/ps": {"models": []}, "/api/generate": lambda: simulator.pages.update(ollama(16384)) or {}}
    assert await model_client.context_window(simulator.endpoint(model="small")) == 16384


async def test_a_prompt_that_ollama_would_cut_is_not_sent_until_the_window_has_grown(ask, model_client, simulator):
    simulator.pages, endpoint, long = ollama(4096), simulator.endpoint(model="small"), UserMessage("word " * 4000)
    await model_client.context_window(endpoint)
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH") as failed:
        await ask(long, to=endpoint)
    assert (failed.value.fault, simulator.requests) == (Fault.CONTEXT_TOO_LONG, [])
    simulator.pages = ollama(32768)
    await model_client.context_window(endpoint)
    assert (await ask(long, to=endpoint)).text == "Done."
