"""A swarm on three workers and PostgreSQL, among kills, freezes, Redis restarts and provider faults.

    python -m benchmarks.chaos [--seed 1] [--targets 1000] [--blows 20] [--faults 0.1]

The seed fixes the blows, their order and the faults; where each blow lands also depends on timing.
Exits with 1 if anything was lost, duplicated or left behind, or if a recovery or a hand-back was too slow.
"""

import argparse
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.harness import print_table
from tests.support.processes import Installation, Process
from tests.support.rig import CALLS_EACH, Rig, kill, scratch_postgres
from tests.support.services import Redis, running, wait_until
from tests.support.simulator import Asked, Simulator, fail, raw

WORKERS, LATENCY = 3, 0.3
TERMINATIONS = 2  # besides the blows, to time the hand-back
RECOVERY_SECONDS, HAND_BACK_SECONDS = 15, 2
FAULTS = (
    fail(500),
    fail(503, "Overloaded"),
    fail(429, "Slow down", headers={"retry-after": "1"}),
    raw({"choices": [{"index": 0, "delta": {"content": "Half a"}}]}, drop=True),
)


class Chaos:
    def __init__(self, rig: Rig, redis: Redis, seed: int, faults: float) -> None:
        self.rig, self.redis, self.seed, self.faults = rig, redis, seed, faults
        self.random = random.Random(seed)
        self.workers: list[Process] = rig.start_workers(*(f"worker{number}" for number in range(WORKERS)))
        self.tries: Counter[tuple[str, int]] = Counter()
        self.faulted = 0
        self.recoveries: list[float] = []
        self.hand_backs: list[float] = []
        self.reports_allowed = 0
        self.reported: set[str] = set()
        rig.simulator.latency = LATENCY
        rig.simulator.play(self.model)
        rig.holds = self.is_ahead_of_the_blows

    async def model(self, asked: Asked) -> Any:
        self.tries[which := (asked.target, asked.step)] += 1
        dice = random.Random(f"{self.seed} {which} {self.tries[which]}")
        if dice.random() < self.faults:
            self.faulted += 1
            return dice.choice(FAULTS)
        return await self.rig.model(asked)

    def is_ahead_of_the_blows(self, asked: Asked) -> bool:
        """Reports are let through in stages, so that on any machine every blow meets work in flight."""
        if asked.step and len(self.reported) < self.reports_allowed:
            self.reported.add(asked.target)
        return bool(asked.step) and asked.target not in self.reported

    def run(self, targets: int, blows: int) -> dict[str, int]:
        """Returns what is wrong at the end."""
        kinds: list[Callable[[], None]] = [self.kill, self.freeze, self.restart_redis]
        plan = [*islice(cycle(kinds), blows), *[self.terminate] * TERMINATIONS]
        self.random.shuffle(plan)
        self.rig.launch(targets, upload=True, budget_usd=1000)
        for number, blow in enumerate(plan, 1):
            self.reports_allowed = targets * number // (len(plan) + 1)
            wait_until(lambda: len(self.reported) == self.reports_allowed)
            time.sleep(self.random.uniform(0, LATENCY))
            blow()
            self.check_workers()
        self.rig.release()
        wait_until(self.rig.is_finished, 300)
        return self.rig.flaws(targets) | self.leaks()

    def kill(self) -> None:
        kill(victim := self.pick())
        self.replace(victim)
        self.await_recovery(victim)

    def freeze(self) -> None:
        (victim := self.pick()).send_signal(signal.SIGSTOP)
        self.await_recovery(victim)
        victim.send_signal(signal.SIGCONT)

    def restart_redis(self) -> None:
        self.redis.stop()
        time.sleep(self.random.uniform(0, 2))
        self.redis.start()

    def terminate(self) -> None:
        victim, began = self.pick(), time.monotonic()
        victim.terminate()
        victim.wait()
        self.replace(victim)
        wait_until(lambda: not self.rig.jobs_of(victim))
        self.hand_backs.append(time.monotonic() - began)

    def pick(self) -> Process:
        busy: list[Process] = wait_until(lambda: list(filter(self.rig.jobs_of, self.workers)))
        return busy[int(self.random.random() * len(busy))]

    def replace(self, victim: Process) -> None:
        self.workers[self.workers.index(victim)] = self.rig.start_worker(f"after{victim.pid}")

    def await_recovery(self, victim: Process) -> None:
        """Until its jobs are free for the others."""
        began = time.monotonic()
        wait_until(lambda: not self.rig.jobs_of(victim))
        self.recoveries.append(time.monotonic() - began)

    def check_workers(self) -> None:
        for worker in self.workers:
            assert worker.poll() is None, f"A worker ended by itself, with code {worker.returncode}:\n{worker.err}"

    def leaks(self) -> dict[str, int]:
        """Every worker's next heartbeat must show empty lanes."""
        self.check_workers()
        ended = time.time()
        for worker in self.workers:
            self.rig.wait_for_engine(worker, seen_after=ended)
        rows = self.rig.rows(f"SELECT agents, gauges FROM swarms_worker WHERE seen > {ended}")
        leaks = {
            "agents left alive": sum(agents for agents, _ in rows),
            "slots left busy": sum(model["heavy"]["busy"] for _, gauges in rows for model in gauges),
        }
        return {leak: count for leak, count in leaks.items() if count}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in ("seed", 1), ("targets", 1000), ("blows", 20), ("faults", 0.1):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="hydra-chaos-"))
        postgres = stack.enter_context(scratch_postgres())
        redis = stack.enter_context(contextmanager(running)(Redis()))
        simulator = stack.enter_context(Simulator())
        hydra = stack.enter_context(closing(Installation(Path(folder))))
        hydra.env |= {"HYDRA_DATABASE_URL": postgres.url, "HYDRA_REDIS_URL": redis.url, "HYDRA_SECRET_KEY": "c" * 64}
        hydra.run("missions")  # migrates
        chaos, began = Chaos(Rig(hydra, simulator), redis, options.seed, options.faults), time.monotonic()
        flaws = chaos.run(options.targets, options.blows)
        seconds = time.monotonic() - began
    needed = CALLS_EACH * options.targets
    recovery, hand_back = max(chaos.recoveries, default=0), max(chaos.hand_backs, default=0)
    print_table(
        ("Measure", "Value", "Goal"),
        [
            ("Lost, duplicated or left behind", flaws or "nothing", "nothing"),
            ("Run", f"{options.targets:,} targets, {options.blows} blows, {seconds:.0f} s", ""),
            ("Provider faults", f"{chaos.faulted:,} of {chaos.tries.total():,} requests", ""),
            ("Calls repeated", f"{chaos.tries.total() - chaos.faulted - needed:,} beyond the {needed:,} needed", ""),
            ("Longest recovery from a kill or freeze", f"{recovery:.1f} s", f"{RECOVERY_SECONDS} s"),
            ("Longest hand-back and exit on SIGTERM", f"{hand_back:.2f} s", f"{HAND_BACK_SECONDS} s"),
        ],
    )
    sys.exit(bool(flaws) or recovery > RECOVERY_SECONDS or hand_back > HAND_BACK_SECONDS)


if __name__ == "__main__":
    main()
