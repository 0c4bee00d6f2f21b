"""Every feature through each interface, on a small input and a large one.

python -m benchmarks.width [--postgres] [CASE ...]
"""

import argparse
import re
import shlex
import sqlite3
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from benchmarks.harness import ROOT, mock_provider, print_table
from benchmarks.served import Served, served
from tests.support.documents import pdf_of
from tests.support.rig import scratch_postgres
from tests.support.simulator import Answer, Asked, Simulator, call

MISSIONS = """
from django.contrib.auth.models import User
from agents.models import Workspace
from swarms.models import *
model = Mission.objects.earliest("created").__dict__
kept = {{name: model[name] for name in ("head_name", "head_snapshot", "budget_id", "status", "finished", "cost_usd")}}
kept |= {{"owner": User.objects.create(username="leaver"), "workspace": Workspace.objects.create(name="old", path="/")}}
made = Mission.objects.bulk_create(Mission(goal=f"Review lot {{n}}. " * 20, **kept) for n in range({count}))
runs = Run.objects.bulk_create(Run(id=each.pk, mission=each, role="parent", status="done") for each in made)
Job.objects.bulk_create(Job(mission=each, kind="run", key=each.pk, state="done") for each in made)
Swarm.objects.bulk_create(Swarm(mission=r.mission, parent=r, number=1, origin=r.pk, head_snapshot={{}}) for r in runs)
kept["workspace"].users.set(User.objects.bulk_create(User(username=f"user{{n}}") for n in range({count} // 10)))
print(kept["owner"].pk, kept["workspace"].pk)
"""
FIELDS = """
import random, msgspec
from swarms.engine import bulk
from swarms.findings.fields import parse_fields
from swarms.models import Result, Swarm
fields = parse_fields(["amount:number", "signed:date", "risk:choice(low,medium,high)", "tags:list", "party"])
swarms, pick = Swarm.objects.filter(mission={mission!r}), random.Random({mission!r})
swarms.update(field_specs=msgspec.to_builtins(fields))
def filled(key, details):
    values = dict(
        amount=pick.randrange(10**6) + 0.5,
        signed=f"{{pick.randrange(2000, 2025)}}-0{{pick.randrange(1, 10)}}-{{pick.randrange(10, 29)}}",
        risk=pick.choice(fields[2].choices),
        tags=pick.sample(["nda", "supply", "lease", "loan", "sale", "licence"], pick.randrange(1, 4)),
        party=f"Party {{pick.randrange(30_000)}} Ltd",
    )
    quotes = {{name: f"the {{name}} is {{value}}" for name, value in values.items()}}
    details["evidence"] = {{
        name: dict(quote=quote, verified=True, source="a.pdf", line=9, excerpt=["It is agreed that ", quote, ", and"])
        for name, quote in quotes.items()
    }}
    return key, bulk.as_json(values), bulk.as_json(details)
rows = Result.objects.filter(swarm__in=swarms).values_list("pk", "details")
bulk.update(Result, ("id", "fields", "details"), (filled(*row) for row in rows))
"""
ERASED = """
import time
from swarms.models import Mission
while Mission.with_hidden.filter(pk={mission!r}).exists():
    time.sleep(0.1)
"""
MCP_SERVER = """
from agents.mcp_servers import hub, models
server = models.McpServer.objects.create(name="sample", command={command!r})
hub.list_tools(server)
server.tools.update(level="read")
"""
LISTS = (
    *("/", "/missions/", "/missions/?page=300", "/missions/?q=lot+7", "/missions/?status=failed", "/launch/"),
    *("/mesh/", "/approvals/", "/memory/", "/workers/", "/metrics", "/api/missions", "/api/approvals"),
    *("/admin/", "/admin/auth/user/", "/admin/agents/workspace/", "/admin/agents/headedit/"),
)
OF_A_MISSION = (
    *("", "parts/figures/", "parts/waterfall/", "parts/waterfall/?slowest", "parts/tree/", "map/1/", "agents/1/9/"),
    *("results/1/", "results/1/?page=3000", "results/1/?filter=target~99", "results/1/?sort=-summary"),
    *("results/1/?search=module99", "results/1/?tab=leads", "results/1/?tab=leads&search=timeout"),
)
OF_THE_API = ("", "/events", "/swarms/1/results?sort=-target", "/swarms/1/leads")
TYPED = (
    *({"filter": text} for text in ("amount > 1000", "signed < 2010-01-01", "risk = high", "tags = nda", "party ~ 99")),
    *({"sort": column} for column in ("-amount", "signed", "risk", "tags", "party")),
    {"filter": "risk = high and amount is verified", "sort": "party"},
    {"search": "party 12"},
)
GROUPS = ("amount", "signed", "risk", "tags", "party")
HEADS = {"reader": {"prompt": "Look.", "tools": ["read", "grep"]}}
PROBE = "benchmarks/probe.py"

Env = dict[str, str]
Row = tuple[str, str]  # what was done, and what it took


@dataclass
class Bench:
    served: Served
    person: httpx.Client

    def client(self, path: str) -> httpx.Client:
        return self.served.api if path.startswith("/api/") else self.person

    def page(self, path: str) -> Row:
        answers = [self.client(path).get(path).raise_for_status() for _ in range(3)]
        return _general(path), f"{_ms(_median_seconds(answers))}, {answers[-1].headers['Queries']} queries"

    def query_results(self, mission: str, **arguments: str) -> Row:
        """Over MCP, which answers as the parent's tool does."""
        asked = {"name": "query_results", "arguments": arguments | {"mission_id": mission}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
        answers = [self.served.api.post("/mcp", json=message, headers={"Accept": "application/json"}) for _ in range(3)]
        assert "rows match" in answers[-1].text, answers[-1].text
        return f"query_results {_query(arguments)}", _ms(_median_seconds(answers))

    def download(self, path: str) -> Row:
        began = time.monotonic()
        with self.client(path).stream("GET", path) as answer:
            arrivals = [time.monotonic() - began for _ in answer.raise_for_status().iter_raw()]
        return _general(path), f"{_ms(arrivals[-1])}, first byte {_ms(arrivals[0])}"

    def post(self, path: str, **form: str) -> httpx.Response:
        answer = self.client(path).post(path, data=form)
        assert not answer.is_error, answer.text
        return answer

    def command(self, *arguments: object) -> Row:
        return self.action(f"$ {' '.join(map(str, arguments))}", partial(self.served.hydra.command, *arguments))

    def action(self, name: str, act: Callable[[], object]) -> Row:
        """With the longest that it held up the engine's loop and, on SQLite, kept any other writer out."""
        self.person.get("/lag")
        file = self.served.hydra.folder / "home" / "hydra.sqlite3"
        with ThreadPoolExecutor(1) as thread:
            began, acting = time.monotonic(), thread.submit(act)
            lock = f", lock {_ms(_longest_lock(file, acting))}" if file.exists() else ""
            acting.result()
        seconds, lag = time.monotonic() - began, float(self.person.get("/lag").text)
        return _general(name), f"{_ms(seconds)}{lock}, lag {_ms(lag)}"

    def with_bystanders(self, act: Callable[[], Row]) -> Row:
        """With the longest that a small mission took, of those run one after another meanwhile."""
        seconds = []
        with ThreadPoolExecutor(1) as thread:
            acting = thread.submit(act)
            while not (seconds and acting.done()):
                seconds.append(self.served.swarm(14, head="reader")["seconds"])
        name, took = acting.result()
        return name, f"{took}, beside it {_ms(max(seconds))}"

    def shell(self, code: str) -> str:
        return self.served.hydra.command("shell", "--no-imports", "--command", code)


def _longest_lock(file: Path, until: Future[object]) -> float:
    longest, free = 0.0, time.monotonic()
    with closing(sqlite3.connect(file, timeout=0)) as database:
        while not until.done():
            time.sleep(0.005)
            try:
                database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                free = time.monotonic()
            except sqlite3.OperationalError:
                longest = max(longest, time.monotonic() - free)
    return longest


def _general(name: str) -> str:
    return re.sub(
        r"\b\d+(?=/delete|/change)|(?:(?<=missions/)|(?<=compare/)|(?<=export )|(?<=resume )|(?<=fork ))\w{10}",
        "ID",
        name,
    )


def _query(arguments: dict[str, str]) -> str:
    return "&".join(f"{name}={value}" for name, value in arguments.items())


def _median_seconds(answers: list[httpx.Response]) -> float:
    return median(answer.elapsed.total_seconds() for answer in answers)


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


@contextmanager
def bench(env: Env, heads: dict[str, Any] = HEADS) -> Iterator[Bench]:
    with served(env, heads, PROBE) as hydra, hydra.person() as person:
        yield Bench(hydra, person)


def missions(count: int, database: Env) -> Iterator[Row]:
    with mock_provider() as mock, bench(mock.env | database) as hydra:
        mock.reset(latency=0)
        hydra.served.swarm(1, head="reader")
        user, workspace = hydra.shell(MISSIONS.format(count=count)).split()
        yield from map(hydra.page, LISTS)
        yield hydra.command("missions")
        yield hydra.command("missions", "--json")
        for path in (f"/admin/auth/user/{user}/", f"/admin/agents/workspace/{workspace}/"):
            yield from map(hydra.page, (f"{path}change/", f"{path}delete/"))
            yield hydra.action(f"{path}delete/, confirmed", partial(hydra.post, f"{path}delete/", post="yes"))


def rows(count: int, database: Env) -> Iterator[Row]:
    with mock_provider() as mock, bench(mock.env | database | {"HYDRA_HEAVY_SLOTS": "1000"}) as hydra:
        launch = partial(hydra.served.launch, targets=[f"module{number}" for number in range(count)], head="reader")
        mock.reset(latency=60)
        launched: list[str] = []
        yield hydra.action("launch", lambda: launched.append(launch()))
        (mission,) = launched
        while not mock.stats()["calls"]:
            time.sleep(0.05)
        yield hydra.action("stop", partial(hydra.post, f"/missions/{mission}/stop/"))
        mock.reset(latency=0, paced=0, reads=0)
        yield hydra.action("retry", partial(hydra.post, f"/missions/{mission}/retry/"))
        yield hydra.action("run to its digest", partial(hydra.served.finished, mission))
        yield from finished_rows(hydra, mission)


def finished_rows(hydra: Bench, mission: str) -> Iterator[Row]:
    page, api = f"/missions/{mission}/", f"/api/missions/{mission}"
    hydra.shell(FIELDS.format(mission=mission))
    yield from (hydra.page(page + rest) for rest in OF_A_MISSION)
    yield from (hydra.page(api + rest) for rest in OF_THE_API)
    yield from map(hydra.page, ("/", "/missions/"))
    for path in (f"{page}results/1/", f"{api}/swarms/1/results"):
        yield from (hydra.page(f"{path}?{_query(arguments)}") for arguments in TYPED)
    yield hydra.page(f"{page}results/1/?tab=leads&filter=risk = high")
    yield from (hydra.query_results(mission, **arguments) for arguments in TYPED)
    yield from (hydra.query_results(mission, group=column) for column in GROUPS)
    yield from (hydra.download(f"{page}results/1/export.{extension}") for extension in ("csv", "xlsx", "jsonl", "md"))
    yield hydra.command("export", mission, "--json")
    yield hydra.command("export", mission, "--out", "rows.xlsx")
    yield hydra.command("resume", mission)  # which only prints how it ended
    hydra.post(f"{page}steer/", text="Sum up.")  # a fork needs a step of the parent's
    hydra.served.finished(mission)
    forks: list[str] = []
    fork = partial(hydra.action, "fork", lambda: forks.append(hydra.post(f"{api}/fork").json()["id"]))
    yield hydra.with_bystanders(fork)
    hydra.served.finished(*forks)
    yield hydra.page(f"{page}compare/{forks[0]}/")
    hydra.shell(FIELDS.format(mission=forks[0]))
    yield hydra.page(f"{page}compare/{forks[0]}/?all+differ")
    yield hydra.with_bystanders(partial(hydra.command, "prune", "--days", 0))
    yield hydra.action("delete", partial(hydra.post, f"{page}delete/"))
    erased = partial(hydra.shell, ERASED.format(mission=mission))
    yield hydra.with_bystanders(partial(hydra.action, "its rows erased", erased))


@contextmanager
def using(database: Env, tool: str, **arguments: str) -> Iterator[Bench]:
    """Each agent calls the tool once, and must get "needle" from it."""

    def model(asked: Asked) -> Answer:
        return call("report", summary="Fine.") if asked.tool_results else call(tool, **arguments)

    with (
        Simulator() as simulator,
        bench(simulator.env | database, {"user": {"prompt": "Look.", "tools": ["read", tool]}}) as hydra,
    ):
        simulator.play(model)
        yield hydra
        results = [text for asked in simulator.requests for text in asked.tool_results]
        assert results and all("needle" in text for text in results), results[:1]


def _mission(hydra: Bench, name: str, targets: list[str]) -> Row:
    return hydra.action(name, lambda: hydra.served.finished(hydra.served.launch(head="user", targets=targets)))


def pdf(pages: int, database: Env) -> Iterator[Row]:
    with using(database, "grep", pattern="needle", path="long.pdf") as hydra:
        texts = [f"Clause {page} binds both of the parties. " * 80 for page in range(pages - 1)]
        (hydra.served.hydra.workspace / "long.pdf").write_bytes(pdf_of(*texts, "The needle."))
        yield from (_mission(hydra, f"a mission that searches it, {when}", ["a lot"]) for when in ("cold", "cached"))


def grep(files: int, database: Env) -> Iterator[Row]:
    with using(database, "grep", pattern="needle") as hydra:
        hydra.served.hydra.files(files - 1)
        (hydra.served.hydra.workspace / "z.txt").write_text("The needle.")
        yield from (_mission(hydra, f"a mission that searches them, {when}", ["a lot"]) for when in ("cold", "again"))


def mcp(calls: int, database: Env) -> Iterator[Row]:
    with using(database, "sample__echo", text="needle") as hydra:
        hydra.shell(
            MCP_SERVER.format(command=shlex.join([sys.executable, f"{ROOT}/tests/mcp_servers/sample_server.py"]))
        )
        targets = [f"lot {number}" for number in range(calls)]
        yield from (_mission(hydra, f"a call from each agent, {when}", targets) for when in ("cold", "connected"))


SIZES = {missions: (10, 10_000), rows: (14, 100_000), pdf: (2, 500), grep: (10, 50_000), mcp: (10, 1000)}
CASES = {case.__name__: case for case in SIZES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL server that it starts itself")
    options = parser.parse_args()
    table: list[list[str]] = []
    with scratch_postgres() if options.postgres else nullcontext() as postgres:
        for name in options.cases or CASES:
            figures: defaultdict[str, list[str]] = defaultdict(list)
            for size in SIZES[CASES[name]]:
                database = {"HYDRA_DATABASE_URL": postgres.new_database()} if postgres else {}
                for what, took in [(name.upper(), f"{size:,}"), *CASES[name](size, database)]:
                    figures[what].append(took)
            table += [[what, *took] for what, took in figures.items()]
    print_table(("", "Small", "Large"), table)


if __name__ == "__main__":
    main()
