"""Hydra, unconfigured, against providers that limit it.

    python -m benchmarks.limits [CASE ...] [--agents 200] [--rpm 1200] [--latency 0.2]

Exits with 1 if a goal is missed.
"""

import argparse
import asyncio
import sys
from collections.abc import Callable
from functools import partial
from statistics import quantiles
from typing import NamedTuple

import uvloop

from agents.llm.gateway import Gateway
from agents.llm.request import Endpoint, Prefix, Request
from agents.steps import UserMessage
from benchmarks.harness import Mock, installation, mock_provider, print_table
from tests.support.simulator import Answer, Asked, Simulator, call, say

CALLS_EACH = 3
QUEUED_AGENTS, QUEUED_LATENCY = 100, 0.1
FAST_CALLS, FAST_SHARE = 100, 0.2
SIBLINGS, INHERITED_TOKENS = 50, 10_000
CACHE_READ, CACHE_WRITE = 0.1, 1.25  # of the input price


class Load(NamedTuple):
    agents: int
    rpm: int
    latency: float


class Row(NamedTuple):
    measured: str
    goal: str
    met: bool


def rate_limited(mock: Mock, load: Load, workers: int, headers: bool) -> Row:
    with installation(mock.env, workers) as hydra:
        mock.reset(latency=load.latency, rpm=load.rpm, headers=int(headers))
        outcome = hydra.map(load.agents)
    stats, ideal = mock.stats(), max(load.agents * CALLS_EACH * 60 / load.rpm, CALLS_EACH * load.latency)
    ratio, (slowest, most_refused) = stats["seconds"] / ideal, (1.1, 0.02) if headers else (1.25, 0.1)
    return Row(
        f"{outcome.succeeded} of {load.agents} in {stats['seconds']:.1f} s ({ratio:.2f} x ideal; "
        f"whole command {outcome.seconds:.1f} s), {stats['refused']:.1%} refused",
        f"all, {slowest} x, under {most_refused:.0%}",
        outcome.succeeded == load.agents and ratio <= slowest and stats["refused"] < most_refused,
    )


def queueing_server(mock: Mock, load: Load) -> Row:
    with installation(mock.env) as hydra:
        mock.reset(latency=QUEUED_LATENCY, parallel=1)
        outcome = hydra.map(QUEUED_AGENTS)
    ratio = mock.stats()["seconds"] / (QUEUED_AGENTS * CALLS_EACH * QUEUED_LATENCY)
    return Row(
        f"{outcome.succeeded} of {QUEUED_AGENTS}, {ratio:.2f} x ideal", "all", outcome.succeeded == QUEUED_AGENTS
    )


def fast_lane(mock: Mock, load: Load, headers: bool) -> Row:
    """At the gateway, since a mission makes too few fast calls for a percentile."""
    endpoint = Endpoint("openai", "gpt-4o-mini", "openai", f"{mock.url}/v1")
    request = Request(Prefix("Be brief."), (UserMessage("Hello"),))

    async def measure() -> list[float]:
        gateway, fast = Gateway(), []
        flood = range(3 * load.rpm)
        heavy = [asyncio.create_task(gateway.complete(endpoint, request, "heavy", "swarm", [])) for _ in flood]
        await asyncio.sleep(3)
        for _ in range(FAST_CALLS):
            fast.append(asyncio.create_task(gateway.complete(endpoint, request, "fast", "parent", [])))
            await asyncio.sleep(60 / load.rpm / FAST_SHARE)
        replies = await asyncio.gather(*fast)
        [gauge] = gateway.gauges()
        assert gauge["throttled"] and gauge["heavy"]["waiting"], "The heavy lane was meant to be saturated"
        for task in heavy:
            task.cancel()
        await asyncio.gather(*heavy, return_exceptions=True)
        await gateway.aclose()
        return [reply.timing.queued for reply in replies]

    mock.reset(latency=load.latency, rpm=load.rpm, headers=int(headers))
    waits = uvloop.run(measure())
    p95 = quantiles(waits, n=20)[-1]
    return Row(f"waits {p95 * 1000:.0f} ms at p95, {max(waits) * 1000:.0f} ms at most", "under 50 ms", p95 < 0.05)


def prompt_cache(mock: Mock, load: Load) -> Row:
    """Each sibling makes one call, which is the cache's hardest case."""
    context = "Background that every sibling inherits. " * (INHERITED_TOKENS // 10)
    targets = [{"target": f"topic {number}", "objective": "Look into it."} for number in range(SIBLINGS)]

    def model(asked: Asked) -> Answer:
        if asked.is_micro:
            return call("report", summary="Nothing to add.")
        return say("Done.") if asked.step else call("deploy_micro_agents", sub_missions=targets)

    with Simulator(latency=load.latency) as simulator:
        simulator.play(model)
        with installation(simulator.env | {"HYDRA_MODEL": "anthropic/claude-sonnet-4-5"}) as hydra:
            outcome = hydra.mission("run", context)
    total, read, written = (
        sum(asked.usage[kind] for asked in simulator.served if asked.is_micro)
        for kind in ("input", "cached", "cache_write")
    )
    ratio = (total - read - written + CACHE_READ * read + CACHE_WRITE * written) / total
    return Row(
        f"{outcome.succeeded} of {SIBLINGS}; {total:,} input tokens cost {ratio:.2f} x uncached",
        "all, 0.25 x",
        outcome.succeeded == SIBLINGS and total >= SIBLINGS * INHERITED_TOKENS and ratio <= 0.25,
    )


CASES: dict[str, Callable[[Mock, Load], Row]] = {
    "headers": partial(rate_limited, workers=0, headers=True),
    "headers-fleet": partial(rate_limited, workers=3, headers=True),
    "no-headers": partial(rate_limited, workers=0, headers=False),
    "no-headers-fleet": partial(rate_limited, workers=3, headers=False),
    "queueing": queueing_server,
    "fast-lane": partial(fast_lane, headers=True),
    "fast-lane-no-headers": partial(fast_lane, headers=False),
    "cache": prompt_cache,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--rpm", type=int, default=1200)
    parser.add_argument("--latency", type=float, default=0.2)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    load = Load(options.agents, options.rpm, options.latency)
    with mock_provider() as mock:
        rows = {name: CASES[name](mock, load) for name in options.cases or CASES}
    print_table(
        ("Case", "Measured", "Goal", "Met"),
        [(name, row.measured, row.goal, "yes" if row.met else "NO") for name, row in rows.items()],
    )
    sys.exit(not all(row.met for row in rows.values()))


if __name__ == "__main__":
    main()
