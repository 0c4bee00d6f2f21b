"""An installation of real processes, with a model that can be held, watched through its database."""

import asyncio
import sqlite3
import tempfile
from contextlib import closing, contextmanager

import pytest

from tests.support.services import Postgres, running, wait_until
from tests.support.simulator import call

CALLS_EACH = 2  # a read, then the report

LAUNCH = """
from pathlib import Path
from agents.bundles.store import store_bundle
from swarms.findings.values import Target
from swarms.missions.launch import Launch, launch
files = sorted(Path({folder!r}).iterdir())
place = dict(bundle=store_bundle((f.name, f) for f in files)) if {upload} else dict(folder=files[0].parent)
print(launch(Launch("Look.", mode="map", targets=[Target(f.name) for f in files], **place, **{choices!r})).pk)
"""

# Each counts rows that a mission which has succeeded must not have.
FLAWS = {
    "results that are not their own target's": (
        "swarms_result WHERE status != 'success' OR summary NOT LIKE 'Saw the secret of ' || target || '%'"
    ),
    "results without exactly one run": (
        "swarms_result r WHERE (SELECT count(*) FROM swarms_run WHERE result_id = r.id) != 1"
    ),
    "results without exactly one lead": (
        "swarms_result r WHERE (SELECT count(*) FROM swarms_leadrow WHERE result_id = r.id) != 1"
    ),
    "histories with a gap or a repeat": (
        "swarms_run r WHERE role = 'micro' AND "
        f"(SELECT count(*) FROM swarms_storedstep WHERE run_id = r.id) != {2 * CALLS_EACH + 1}"
    ),
    "runs left open": "swarms_run WHERE status != 'done'",
    "jobs left open or holding escrow": "swarms_job WHERE state != 'done' OR escrow_usd != 0 OR escrow_tokens != 0",
    "missions that did not succeed": "swarms_mission WHERE status != 'succeeded'",
    "missions charged for other calls than those stored": (
        "swarms_mission m WHERE calls != "
        f"{CALLS_EACH} * (SELECT sum(size) FROM swarms_swarm WHERE mission_id = m.id) "
        "OR abs(cost_usd - (SELECT sum(cost_usd) FROM swarms_run WHERE mission_id = m.id)) > 1e-9"
    ),
    # A budget also pays for replies that broke off.
    "budgets that paid less than the stored calls cost": (
        "swarms_mission m WHERE cost_usd - (SELECT spent_usd FROM swarms_budget WHERE id = m.budget_id) > 1e-9"
    ),
    "missions with a gap in their events": (
        "swarms_mission m WHERE last_event != (SELECT count(*) FROM swarms_event WHERE mission_id = m.id)"
    ),
}


def sender(asked):
    """Each process of a rig has its name for a key."""
    return asked.headers["authorization"].removeprefix("Bearer ")


class Rig:
    def __init__(self, hydra, simulator):
        self.hydra, self.simulator = hydra, simulator
        self.holds = lambda asked: False  # a reply waits while this is true of its request
        hydra.env |= simulator.env
        simulator.play(self.model)

    async def model(self, asked):
        while self.holds(asked):
            await asyncio.sleep(0.02)
        if not asked.tool_results:
            return call("read", path=asked.target)
        seen = asked.tool_results[0].partition("the secret of ")[2].split()[0]
        lead = {"claim": "It has a secret.", "confidence": 0.5}
        return call("report", summary=f"Saw the secret of {seen} for {sender(asked)}", leads=[lead])

    def hold_reports(self, after=0):
        """Agents get as far as their last call, except that the first `after` targets finish."""
        self.holds = lambda asked: asked.step and int(asked.target[-8:-4]) >= after

    def release(self):
        self.holds = lambda asked: False

    def files(self, count, name="doc"):
        (folder := self.hydra.project / name).mkdir()
        for target in (f"{name}{number:04}.txt" for number in range(count)):
            (folder / target).write_text(f"Here is the secret of {target}\n")
        return folder

    def start_map(self, count, *options, name="doc"):
        folder = self.files(count, name)
        arguments = "--workspace", folder, "--glob", "*.txt", "--json", *options
        return self.hydra.start("map", "Look.", *arguments, OPENAI_API_KEY=name)

    def launch(self, count, name="doc", upload=False, **choices):
        """Stores a mission, and leaves it to the workers."""
        return self.hydra.python(LAUNCH.format(folder=str(self.files(count, name)), upload=upload, choices=choices))

    def start_worker(self, name, **env):
        return self.hydra.start("worker", OPENAI_API_KEY=name, HYDRA_HOME=self.hydra.folder / name, **env)

    def start_workers(self, *names, **env):
        workers = [self.start_worker(name, **env) for name in names]
        for worker in workers:
            self.wait_for_engine(worker)
        return workers

    def wait_for_engine(self, process, seen_after=0):
        wait_until(lambda: self.count(f"swarms_worker WHERE name LIKE '%:{process.pid}:%' AND seen > {seen_after}"))

    def connect(self):
        if url := self.hydra.env.get("HYDRA_DATABASE_URL"):
            import psycopg

            return closing(psycopg.connect(url))
        return closing(sqlite3.connect(self.hydra.home / "hydra.sqlite3", timeout=60))

    def rows(self, query):
        with self.connect() as connection:
            return connection.execute(query).fetchall()

    def change(self, statement):
        with self.connect() as connection:
            connection.execute(statement)
            connection.commit()

    def count(self, rows):
        return self.rows(f"SELECT count(*) FROM {rows}")[0][0]

    def jobs_of(self, process):
        return self.count(f"swarms_job WHERE state = 'running' AND worker LIKE '%:{process.pid}:%'")

    def stored_replies(self):
        return dict(self.rows("SELECT target, step FROM swarms_run JOIN swarms_result r ON r.id = result_id"))

    def wait_until_held(self, reports):
        """Until that many reports are held, and the reads before them are stored."""

        def held():
            waiting = {asked.target for asked in self.simulator.requests if asked.status is None and asked.step}
            stored = self.stored_replies()
            return sum(stored.get(target) == 1 for target in waiting) >= reports

        wait_until(held)

    def mark(self):
        """Gives a function that lists the calls made from now on whose replies are stored already."""
        stored, made = self.stored_replies(), len(self.simulator.requests)
        assert any(stored.values())
        return lambda: [asked for asked in self.simulator.requests[made:] if asked.step < stored.get(asked.target, 0)]

    def is_finished(self):
        return not self.count("swarms_mission WHERE status IN ('queued', 'running')")

    def flaws(self, targets):
        found = {flaw: self.count(rows) for flaw, rows in FLAWS.items()}
        found["results too many"] = self.count("swarms_result") - targets
        return {flaw: count for flaw, count in found.items() if count}

    def assert_whole(self, targets):
        wait_until(self.is_finished)
        assert self.flaws(targets) == {}

    def assert_nothing_held(self):
        assert not self.count("swarms_job WHERE state = 'running' OR escrow_usd != 0")
        assert not self.count("swarms_run WHERE status = 'running'")
        assert not self.count("swarms_result WHERE status = 'running'")


@contextmanager
def scratch_postgres():
    with tempfile.TemporaryDirectory(prefix="hydra-postgres-") as folder:
        yield from running(Postgres(folder))


def kill(process):
    process.kill()
    process.wait()


@pytest.fixture
def alone(hydra, simulator):
    """One machine, on SQLite."""
    return Rig(hydra, simulator)


@pytest.fixture
def rig(fleet, simulator):
    """A fleet, on PostgreSQL and Redis."""
    return Rig(fleet, simulator)
