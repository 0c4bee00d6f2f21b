"""Two workers against one, on PostgreSQL, with a provider so quick that only CPU limits the swarm.

    python -m benchmarks.workers [--targets 4000] [--workers 2]

It reads CPU time from /proc, so it needs Linux, and a quiet machine.
"""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Mock, first_line, installation, mock_provider, print_table, redis_server
from benchmarks.limits import CALLS_EACH
from tests.support.rig import scratch_postgres

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
WARM_UP_TARGETS = 200
POLL_SECONDS = 0.05


class Measured(NamedTuple):
    seconds: float
    calls: int
    worker_cpu: list[float]
    mock_cpu: float
    other_cpu: float  # PostgreSQL, Redis and the waiting command

    @property
    def cpu(self) -> float:
        return sum(self.worker_cpu) + self.mock_cpu + self.other_cpu


def cpu_of(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / TICKS_PER_SECOND


def cpu_of_machine() -> float:
    user, nice, system, _, _, interrupts, soft_interrupts = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + interrupts + soft_interrupts) / TICKS_PER_SECOND


def measure(mock: Mock, database_url: str, workers: int, targets: int) -> Measured:
    with ExitStack() as stack:
        services = {"HYDRA_DATABASE_URL": database_url, "HYDRA_REDIS_URL": stack.enter_context(redis_server())}
        hydra = stack.enter_context(installation(mock.env | services | {"HYDRA_SECRET_KEY": "w" * 64}))
        processes = [stack.enter_context(hydra.start("worker")) for _ in range(workers)]
        for process in processes:
            first_line(process)
        mock.reset(latency=0, paced=0)
        hydra.map(WARM_UP_TARGETS)
        mock.reset(latency=0, paced=0)

        def spent() -> list[float]:
            return [cpu_of_machine(), *(cpu_of(process.pid) for process in processes)]

        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(hydra.map, targets)
            while not mock.stats()["calls"] and not outcome.done():
                time.sleep(POLL_SECONDS)
            before = spent()
            while (stats := mock.stats())["completed"] < CALLS_EACH * targets and not outcome.done():
                time.sleep(POLL_SECONDS)
            machine, *worker_cpu = (after - earlier for after, earlier in zip(spent(), before, strict=True))
        assert outcome.result().succeeded == targets
    other_cpu = machine - sum(worker_cpu) - stats["cpu_s"]
    return Measured(stats["seconds"], stats["calls"], worker_cpu, stats["cpu_s"], other_cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--targets", type=int, default=4000)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with mock_provider() as mock, scratch_postgres() as postgres:
        one, many = (measure(mock, postgres.new_database(), count, options.targets) for count in (1, options.workers))
    print_table(
        ("Workers", "Seconds", "Calls a second", "CPU s: each worker", "mock", "database and the rest", "Cores busy"),
        [
            (
                len(run.worker_cpu),
                f"{run.seconds:.1f}",
                f"{run.calls / run.seconds:,.0f}",
                " + ".join(f"{cpu:.1f}" for cpu in run.worker_cpu),
                f"{run.mock_cpu:.1f}",
                f"{run.other_cpu:.1f}",
                f"{run.cpu / run.seconds:.2f}",
            )
            for run in (one, many)
        ],
    )
    cores = len(os.sched_getaffinity(0))
    print(f"{options.workers} workers are {one.seconds / many.seconds:.2f} times as fast as one.")
    print(f"Its {cores} cores, which run everything, limit this machine to {cores * one.seconds / one.cpu:.2f}.")
    print(f"The busiest worker's CPU time alone would allow {max(one.worker_cpu) / max(many.worker_cpu):.2f}.")


if __name__ == "__main__":
    main()
