"""What the pattern itself costs, from one agent to 100,000.

python -m benchmarks.scale [CASE ...]
"""

import argparse
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from benchmarks.harness import Mock, installation, mock_provider, print_table
from benchmarks.headline import HEADS
from benchmarks.peers.workload import INSTRUCTIONS
from benchmarks.served import served
from tests.support.simulator import Answer, Asked, Simulator, call, say

SMALL_SWARM = 14
SLOTS = 1000

Row = tuple[str, str, str]


def small(mock: Mock) -> Iterator[Row]:
    mock.reset(latency=1)
    with served(mock.env, HEADS) as hydra:
        hydra.swarm(1, head="bench")
        runs = [[hydra.swarm(agents, head="bench")["seconds"] for agents in (1, SMALL_SWARM)] for _ in range(3)]
    one, many = map(median, zip(*runs, strict=True))
    yield "14 agents against one", f"{many:.3f} s against {one:.3f} s ({many / one - 1:+.1%})", "within 5%"


def fan(mock: Mock) -> Iterator[Row]:
    """On the wire: from the parent's deployment to the first micro-agent's request, and from the last report to the
    parent's next request."""
    answered: dict[bool, float] = {}

    def model(asked: Asked) -> Answer:
        if asked.is_micro or not asked.step:
            answered[asked.is_micro] = time.monotonic()
        if asked.is_micro:
            return call("report", summary="Fine.")
        return say("Done.") if asked.step else call("deploy_micro_agents", objective="Look.", targets_from=glob)

    gaps = []
    with Simulator() as simulator, served(simulator.env) as hydra:
        simulator.play(model)
        glob = hydra.hydra.files(SMALL_SWARM)
        for _ in range(21):
            hydra.finished(hydra.launch(mode="run"))
            first, last = simulator.requests[-SMALL_SWARM - 1], simulator.requests[-1]
            gaps.append((1000 * (first.at - answered[False]), 1000 * (last.at - answered[True])))
    spawn, dehydra = map(median, zip(*gaps[1:], strict=True))
    yield "Spawn plus Dehydra, 14 agents", f"{spawn:.0f} + {dehydra:.0f} = {spawn + dehydra:.0f} ms", "under 50 ms"


def large(mock: Mock) -> Iterator[Row]:
    each = []
    for targets in (10_000, 100_000):
        mock.reset(latency=0.05)
        with served(mock.env | {"HYDRA_HEAVY_SLOTS": str(SLOTS)}, HEADS) as hydra:
            hydra.swarm(1, head="bench")
            figures = hydra.swarm(targets, head="bench")
            with closing(sqlite3.connect(hydra.hydra.folder / "home" / "hydra.sqlite3")) as database:
                (stored,) = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
                prompts = "SELECT count(*) FROM swarms_storedstep WHERE instr(body, ?)"
                (copies,) = database.execute(prompts, [INSTRUCTIONS[:100]]).fetchone()
        each.append(1000 * figures["seconds"] / targets)
        yield (
            f"{targets:,} targets, {SLOTS:,} slots",
            f"{each[-1]:.2f} ms a target, {figures['kilobytes'] // 1024} MB more memory",
            "",
        )
        yield "  stored", f"{stored[0] / targets / 1024:.1f} KB a target; the 8 KB prompt in {copies} steps", "in none"
    yield "Time a target, 100,000 against 10,000", f"{each[1] / each[0] - 1:+.0%}", "within 20%"


def start(mock: Mock) -> Iterator[Row]:
    waits = []
    with installation(mock.env) as hydra:
        for _ in range(6):
            mock.reset(latency=0)
            began = hydra.map(1).began
            waits.append(mock.stats()["first_request"] - began)
    yield "`map` to its first request, warm", f"{median(waits[1:]):.2f} s", "within 1 s"


CASES = {case.__name__: case for case in (small, fan, start, large)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    with mock_provider() as mock:
        rows = [row for name in parser.parse_args().cases or CASES for row in CASES[name](mock)]
    print_table(("", "Measured", "Goal"), rows)


if __name__ == "__main__":
    main()
