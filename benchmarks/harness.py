"""What the benchmarks share: the mock provider, a scratch installation driven through its commands, and a table."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from rich.console import Console
from rich.table import Table

ROOT = Path(__file__).resolve().parents[1]
TARGET_TEXT = "def retry(send):  # one line of a module that is about 2 KB long\n" * 32
PROVIDER_VARIABLES = ("HYDRA_", "OPENAI_", "ANTHROPIC_")


@contextmanager
def running(command: Sequence[object], **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(list(map(str, command)), text=True, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def first_line(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    if not (line := process.stdout.readline()):
        sys.exit(f"{process.args!r} ended before it was ready.")
    return line.strip()


@dataclass(frozen=True)
class Mock:
    url: str

    @property
    def env(self) -> dict[str, str]:
        return {"HYDRA_MODEL": "openai/gpt-4o-mini", "OPENAI_API_KEY": "mock", "OPENAI_BASE_URL": f"{self.url}/v1"}

    def reset(self, **settings: float) -> None:
        self._get(f"reset?{urlencode(settings)}")

    def stats(self) -> dict[str, Any]:
        """With `seconds`, from the first request to the last response, and the share of requests `refused`."""
        stats = self._get("stats")
        return stats | {
            "seconds": (stats["last_response"] or 0) - (stats["first_request"] or 0),
            "refused": stats["http_429"] / max(1, stats["http_429"] + stats["calls"]),
        }

    def _get(self, path: str) -> dict[str, Any]:
        with build_opener(ProxyHandler({})).open(f"{self.url}/{path}") as response:
            return dict(json.load(response))


@contextmanager
def mock_provider() -> Iterator[Mock]:
    with running([sys.executable, ROOT / "benchmarks" / "mock.py"], stdout=subprocess.PIPE) as process:
        yield Mock(first_line(process))


@contextmanager
def redis_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with running(command, stdout=subprocess.PIPE) as process:
        while "Ready to accept" not in first_line(process):
            pass
        yield f"redis://127.0.0.1:{port}/0"


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, Any]  # what `--json` printed
    began: float  # Unix time
    seconds: float  # of the whole command, start-up included

    @property
    def succeeded(self) -> int:
        return sum(row["status"] == "success" for swarm in self.summary["swarms"] for row in swarm["results"])


class Installation:
    def __init__(self, folder: Path, env: dict[str, str]) -> None:
        self.folder, self.workspace = folder, folder / "workspace"
        self.workspace.mkdir()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(PROVIDER_VARIABLES)}
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # users' commands start from cached bytecode
        self.env = inherited | {"HYDRA_HOME": str(folder / "home")} | env

    def start(self, *arguments: object, script: str = "manage.py") -> AbstractContextManager["subprocess.Popen[str]"]:
        command = [sys.executable, ROOT / script, *arguments]
        return running(command, cwd=self.folder, env=self.env, stdout=subprocess.PIPE)

    def command(self, *arguments: object) -> str:
        command = [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)
        if done.returncode and not done.stdout:
            sys.exit(done.stderr)
        return done.stdout

    def files(self, count: int) -> str:
        """Puts that many small files in the workspace, and returns their glob."""
        if not (folder := self.workspace / f"src{count}").exists():
            folder.mkdir()
            for number in range(count):
                (folder / f"module{number}.py").write_text(TARGET_TEXT)
        return f"{folder.name}/*.py"

    def map(self, targets: int, *options: object) -> Outcome:
        """One swarm over that many small files."""
        return self.mission("map", "Find what could go wrong.", "--glob", self.files(targets), *options)

    def mission(self, *arguments: object) -> Outcome:
        began = time.time()
        printed = self.command(*arguments, "--workspace", self.workspace, "--budget", 1000, "--json")
        return Outcome(json.loads(printed), began, time.time() - began)


@contextmanager
def installation(env: dict[str, str], workers: int = 0) -> Iterator[Installation]:
    """A migrated installation in a scratch folder: embedded, or with that many workers on a Redis of its own."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hydra-benchmark-")))
        fleet = {"HYDRA_REDIS_URL": stack.enter_context(redis_server())} if workers else {}
        hydra = Installation(folder, env | fleet)
        hydra.command("missions", "--json")  # makes the database, which no benchmark means to time
        for worker in [stack.enter_context(hydra.start("worker")) for _ in range(workers)]:
            first_line(worker)
        yield hydra


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(*columns)
    for row in rows:
        table.add_row(*map(str, row))
    Console(width=160, markup=False).print(table)
