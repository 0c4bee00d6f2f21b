"""The job that every contender does, and the clock around it. A peer runs as `python with_NAME.py AGENTS`."""

import asyncio
import json
import os
import resource
import signal
import sys
import time
from collections.abc import Awaitable, Callable

from pydantic import BaseModel

MODEL = "gpt-4o-mini"
INSTRUCTIONS = "Look at the file that you are given twice, and report its flaws. " * 126  # 8 KB
CONTENT = "x = 1  # a line of the file that is under review, padded to 64.\n" * 32
GIVE_UP_SECONDS = 120


class Lead(BaseModel):
    claim: str
    confidence: float


class Report(BaseModel):
    summary: str
    leads: list[Lead]


async def read(path: str) -> str:
    """Return the text of a file."""
    return CONTENT


def tuned_openai():
    """The OpenAI SDK's fastest transport."""
    from openai import DefaultAioHttpClient

    return DefaultAioHttpClient()


def all_at_once(review: Callable[[str], Awaitable[Report]]) -> Callable[[list[str]], Awaitable[list[Report]]]:
    return lambda tasks: asyncio.gather(*map(review, tasks))


async def time_swarm(swarm: Callable[[list[str]], Awaitable[list[Report]]]) -> None:
    """One agent warms the peer up, untimed. Then print the figures for all of them, and leave."""
    tasks = [f"Target: src/module{number}.py" for number in range(int(sys.argv[1]))]
    await swarm(tasks[:1])
    signal.alarm(GIVE_UP_SECONDS)
    kilobytes, cpu, began = _peak_kilobytes(), time.process_time(), time.perf_counter()
    reports = await swarm(tasks)
    figures = {
        "seconds": time.perf_counter() - began,
        "cpu": time.process_time() - cpu,
        "kilobytes": _peak_kilobytes() - kilobytes,
        "finished": sum(len(report.leads) == 2 for report in reports),
    }
    print(json.dumps(figures), flush=True)
    os._exit(0)  # closing a thousand connections is no part of the job


def _peak_kilobytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
