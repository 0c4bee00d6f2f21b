"""Hydra beside its peers, on one mock. Each agent has an 8 KB prompt, reads 2 KB twice, and reports: 3 calls of 1 s.

python -m benchmarks.headline [CONTENDER ...] [--agents 1000] [--runs 3]
"""

import argparse
import resource
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from statistics import median

from benchmarks.harness import Mock, mock_provider, print_table
from benchmarks.peers import PACKAGES, run_peer
from benchmarks.peers.workload import GIVE_UP_SECONDS, INSTRUCTIONS
from benchmarks.served import served

HEADS = {"bench": {"prompt": INSTRUCTIONS, "tools": ["read"]}}
FLOOR = "aiohttp"

Figures = dict[str, float]


def run_hydra(agents: int, mock: Mock, *, fixed: bool = True, watched: bool = False) -> Figures:
    """Peers start all their agents at once. `fixed` lets Hydra do so too; otherwise its lane grows from 16."""
    lane = {"HYDRA_HEAVY_SLOTS": str(agents)} if fixed else {}
    with served(mock.env | lane, HEADS) as hydra, hydra.browser() if watched else nullcontext() as page:
        hydra.swarm(1, page, head="bench")  # the same warm-up as the peers get
        return hydra.swarm(agents, page, head="bench")


CONTENDERS: dict[str, Callable[[int, Mock], Figures | None]] = {
    "hydra": run_hydra,
    "hydra-adaptive": partial(run_hydra, fixed=False),
    "hydra-watched": partial(run_hydra, watched=True),
    **{peer: lambda agents, mock, peer=peer: run_peer(peer, agents, mock.env) for peer in PACKAGES},
}


def measure(name: str, agents: int, mock: Mock) -> Figures | None:
    mock.reset(latency=1)
    figures = CONTENDERS[name](agents, mock)
    if figures and (figures["finished"], mock.stats()["streamed"]) != (agents, 3 * (agents + 1)):
        raise SystemExit(f"{name} did not do the workload: {figures}, {mock.stats()}")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("contenders", nargs="*", metavar="CONTENDER", help=", ".join(CONTENDERS))
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65_536), most_files))

    runs: dict[str, list[Figures | None]] = {name: [] for name in options.contenders or CONTENDERS}
    with mock_provider() as mock:
        for _ in range(options.runs):  # in turns, so that a busy minute slows everyone
            for name, done in runs.items():
                if None not in done:
                    done.append(measure(name, options.agents, mock))

    medians = {
        name: {figure: median(run[figure] for run in done) for figure in ("seconds", "cpu", "kilobytes")}
        for name, done in runs.items()
        if None not in done
    }
    peers = [figures["seconds"] for name, figures in medians.items() if name in PACKAGES and name != FLOOR]
    rows = [
        (
            name,
            f"{figures['seconds']:.2f}",
            " to ".join(f"{pick(run['seconds'] for run in runs[name]):.2f}" for pick in (min, max)),
            f"{min(peers) / figures['seconds']:.2f}" if peers else "",
            f"{1000 * figures['cpu'] / (3 * options.agents):.2f}",
            f"{figures['kilobytes'] / options.agents:.0f}",
        )
        for name, figures in medians.items()
    ]
    rows += [(name, f"over {GIVE_UP_SECONDS}") for name in runs if name not in medians]
    print_table(("", "Seconds", "Range", "Times the fastest peer", "CPU ms a call", "KB an agent"), rows)


if __name__ == "__main__":
    main()
