"""The admin's "test connection"."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

from agents.llm.request import Endpoint, Prefix, Request
from agents.steps import UserMessage

PATIENCE = 60  # seconds: a person is waiting, but a local server may have to load the model


def check_connection(endpoint: Endpoint) -> str:
    """Make one tiny real call, and say how it went. Raises ModelError."""
    with ThreadPoolExecutor(1) as thread:  # the caller's own thread may be running a loop
        return thread.submit(asyncio.run, _check(endpoint)).result()


async def _check(endpoint: Endpoint) -> str:
    from agents.llm.client import ModelClient, Unobserved
    from agents.llm.watchdog import Deadlines

    request = Request(Prefix(""), [UserMessage("Say OK.")], max_output_tokens=16)
    async with aclosing(ModelClient(Deadlines(PATIENCE, PATIENCE))) as client:
        timing = (await client.attempt(endpoint, request, Unobserved(), [])).timing
        window = await client.context_window(endpoint)
    answered = f"{endpoint.name} answered in {timing.first_token + timing.working:.1f} s."
    return f"{answered} Its context window is {window:,} tokens." if window else answered
