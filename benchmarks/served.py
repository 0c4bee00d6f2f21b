"""Hydra as people run it: `up`, driven through its API and watched in Chromium."""

import json
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Installation, first_line, installation

WORKSPACE = "from agents.models import Workspace; Workspace.objects.create(name='files', path={!r})"


@dataclass(frozen=True)
class Served:
    hydra: Installation
    process: psutil.Process
    url: str
    api: httpx.Client

    def launch(self, **request: Any) -> str:
        defaults = {"goal": "Find what could go wrong.", "mode": "map", "workspace": "files", "budget_usd": 1000}
        return self.api.post("/api/missions", json=defaults | request).raise_for_status().json()["id"]

    def finished(self, mission: str) -> dict[str, Any]:
        """The mission once it has succeeded. Any other ending spoils the benchmark."""
        while (state := self.api.get(f"/api/missions/{mission}?wait=60").json())["status"] in ("queued", "running"):
            pass
        assert state["status"] == "succeeded", state
        return state

    def swarm(self, agents: int, page: Page | None = None, **request: Any) -> dict[str, float]:
        """Runs one swarm, and times it from the request to the stored digest. `page` watches it."""
        glob, memory = self.hydra.files(agents), self.process.memory_info().rss // 1024
        cpu, began = sum(self.process.cpu_times()[:2]), time.time()
        mission = self.launch(glob=glob, **request)
        if page:
            page.goto(f"/missions/{mission}/")
        state = self.finished(mission)
        return {
            "began": began,
            "seconds": datetime.fromisoformat(state["finished"]).timestamp() - began,
            "cpu": sum(self.process.cpu_times()[:2]) - cpu,
            "kilobytes": self.peak_kilobytes() - memory,
            "finished": state["swarms"][0]["counts"]["success"],
        }

    def peak_kilobytes(self) -> int:
        return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0])

    @contextmanager
    def person(self) -> Iterator[httpx.Client]:
        """A client that is signed in as a browser would be."""
        link = re.findall(r"http\S+", self.hydra.command("link"))[0]
        with httpx.Client(base_url=self.url, timeout=600, trust_env=False) as client:
            client.get(link)
            client.post(link, headers={"X-CSRFToken": client.cookies["csrftoken"]})
            client.get("/").raise_for_status()
            client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
            yield client

    @contextmanager
    def browser(self) -> Iterator[Page]:
        """A signed-in page."""
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = chromium.new_page(base_url=self.url, viewport={"width": 1440, "height": 900})
            page.goto(re.findall(r"http\S+", self.hydra.command("link"))[0])
            page.wait_for_url(f"{self.url}/")
            yield page


@contextmanager
def served(env: dict[str, str], heads: dict[str, Any] | None = None, script: str = "manage.py") -> Iterator[Served]:
    with installation(env) as hydra:
        (hydra.folder / "home" / "hydra.json").write_text(json.dumps({"heads": heads or {}}))
        hydra.command("shell", "--command", WORKSPACE.format(str(hydra.workspace)))
        with hydra.start("up", "--port", 0, script=script) as process:
            while not (found := re.search(r"http://[\d.:]+", first_line(process))):
                pass
            headers = {"Authorization": f"Bearer {hydra.command('token').strip()}"}
            with httpx.Client(base_url=found[0], headers=headers, timeout=600, trust_env=False) as api:
                yield Served(hydra, psutil.Process(process.pid), found[0], api)
