"""How live the mission page stays while 1,000 agents run, watched by one browser and by 50.

python -m benchmarks.live [BROWSERS ...] [--targets 5000] [--latency 1]

One browser is Chromium. Each of the others is another person, with whom the mission is shared. It holds the same
sockets open, and repeats every fetch that Chromium makes.
"""

import argparse
import asyncio
import random
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle
from statistics import median, quantiles

import aiohttp
from playwright.sync_api import Page

from benchmarks.harness import Mock, mock_provider, print_table
from benchmarks.headline import HEADS
from benchmarks.served import served
from swarms.engine.background import in_background

AGENTS = 1000
SETTLING_MS = 1000
BETWEEN_PAGES = 0.2  # seconds
ENDINGS = "SELECT position, ended FROM swarms_run JOIN swarms_result r ON r.id = result_id WHERE mission_id = ?"
# Prints a cookie for each new person who may watch.
INVITE = """
from django.contrib.auth.models import User
from django.test import Client
for number in range({count}):
    person, client = User.objects.create(username=f"watcher{{number}}"), Client()
    person.shared_missions.add({mission!r})
    client.force_login(person, "django.contrib.auth.backends.ModelBackend")
    print(client.cookies.output(attrs=["value"], header=""))
"""
# Notes when each cell was first painted as a success. A task queued from a frame runs once that frame is drawn.
STOPWATCH = """
window.shown = {};
customElements.whenDefined("swarm-map").then(({ prototype }) => {
  const paint = prototype.paint;
  prototype.paint = function (positions) {
    const painted = [...positions];
    paint.call(this, painted);
    const ended = painted.filter((position) => this.statuses[position] === 2);
    setTimeout(() => ended.forEach((position) => (shown[position] ??= Date.now() / 1000)));
  };
});
"""


class Crowd:
    """The other browsers, and one more person, who goes from page to page."""

    def __init__(self, session: aiohttp.ClientSession, cookies: list[str]) -> None:
        self.session, self.cookies = session, cookies
        self.tasks: dict[tuple[str, str], asyncio.Task[None]] = {}
        self.pages: list[float] = []  # the seconds that each answer took
        self.fragments: list[float] = []

    @property
    def is_fetching(self) -> bool:
        return any(url.startswith("http") and not task.done() for (_, url), task in list(self.tasks.items()))

    async def connect(self, url: str) -> None:
        """If Chromium's socket comes back, theirs are still open."""
        for cookie in self.cookies:
            if (key := (cookie, url.partition("?")[0])) not in self.tasks:
                self.tasks[key] = asyncio.create_task(self._listen(url, cookie))

    async def repeat(self, url: str, headers: dict[str, str]) -> None:
        """As in a real page, a fragment is not asked for again while it is on its way."""
        for cookie in self.cookies:
            if (task := self.tasks.get((cookie, url))) is None or (task.done() and not task.exception()):
                self.tasks[cookie, url] = asyncio.create_task(self._refresh(url, headers | {"Cookie": cookie}))

    async def browse(self, *urls: str) -> None:
        for url in cycle(urls):
            self.pages.append(await self._fetch(url))
            await asyncio.sleep(BETWEEN_PAGES)

    async def leave(self) -> None:
        for task in self.tasks.values():
            if not task.cancel():
                task.result()
        await self.session.close()

    async def _listen(self, url: str, cookie: str) -> None:
        async with self.session.ws_connect(url, headers={"Cookie": cookie}) as socket:
            async for _ in socket:
                pass

    async def _refresh(self, url: str, headers: dict[str, str]) -> None:
        await asyncio.sleep(random.random())  # browsers are not in step
        self.fragments.append(await self._fetch(url, headers))

    async def _fetch(self, url: str, headers: dict[str, str] | None = None) -> float:
        began = time.monotonic()
        async with self.session.get(url, headers=headers, raise_for_status=True) as answer:
            await answer.read()
        return time.monotonic() - began


@contextmanager
def crowd_behind(page: Page, origin: str, cookies: list[str]) -> Iterator[Crowd]:
    headers = {"Origin": origin, "Cookie": "; ".join(f"{c['name']}={c['value']}" for c in page.context.cookies())}

    async def gather() -> Crowd:
        jar, connector = aiohttp.DummyCookieJar(), aiohttp.TCPConnector(limit=0)
        return Crowd(aiohttp.ClientSession(headers=headers, cookie_jar=jar, connector=connector), cookies)

    crowd = in_background(gather()).result()
    page.on("websocket", lambda socket: in_background(crowd.connect(socket.url)))
    page.on("request", lambda asked: "/static/" in asked.url or in_background(crowd.repeat(asked.url, asked.headers)))
    yield crowd
    in_background(crowd.leave()).result()


def watch(mock: Mock, browsers: int, targets: int) -> list[str]:
    with served(mock.env | {"HYDRA_HEAVY_SLOTS": str(AGENTS)}, HEADS) as hydra, hydra.browser() as page:
        hydra.swarm(1, page, head="bench")
        page.add_init_script(STOPWATCH)
        mission = hydra.launch(glob=hydra.hydra.files(targets), head="bench", trial=True)  # it pauses for the browsers
        invite = INVITE.format(count=browsers - 1, mission=mission)
        cookies = hydra.hydra.command("shell", "--no-imports", "--command", invite).split()
        with crowd_behind(page, hydra.url, cookies) as crowd:
            paths = ("/", "/missions/", f"/missions/{mission}/")
            page.goto(paths[-1])
            page.wait_for_selector("#resume")
            page.wait_for_timeout(SETTLING_MS)
            while crowd.is_fetching:
                page.wait_for_timeout(100)
            crowd.fragments.clear()
            began, cpu = time.time(), sum(hydra.process.cpu_times()[:2])
            hydra.api.post(f"/api/missions/{mission}/resume").raise_for_status()
            browsing = in_background(crowd.browse(*(hydra.url + path for path in paths)))
            while page.evaluate("Object.keys(shown).length") < targets:
                assert not browsing.done(), browsing.result()
                page.wait_for_timeout(500)
            browsing.cancel()
            cpu = sum(hydra.process.cpu_times()[:2]) - cpu
        shown = page.evaluate("shown")
        with closing(sqlite3.connect(hydra.hydra.folder / "home" / "hydra.sqlite3")) as database:
            ended = dict(database.execute(ENDINGS, [mission]))
    delays = [shown[str(position)] - when for position, when in ended.items() if when > began]
    spreads = map(_spread, (delays, crowd.pages, crowd.fragments))
    return [str(browsers), *spreads, f"{max(ended.values()) - began:.1f} s", f"{cpu:.1f} s"]


def _spread(seconds: list[float]) -> str:
    return f"{1000 * quantiles(seconds, n=20)[-1]:.0f} ms (median {1000 * median(seconds):.0f})" if seconds else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("browsers", nargs="*", type=int, default=[1, 50], metavar="BROWSERS")
    parser.add_argument("--targets", type=int, default=5000)
    parser.add_argument("--latency", type=float, default=1, help="the seconds that a model call takes")
    options = parser.parse_args()
    with mock_provider() as mock:
        mock.reset(latency=options.latency)
        rows = [watch(mock, browsers, options.targets) for browsers in options.browsers]
    spreads = ("An agent's end to the screen, p95", "Pages, p95", "The others' fetches, p95")
    print_table(("Browsers", *spreads, "The swarm", "Hydra's CPU"), [*rows, ("Goal", "250 ms", "200 ms")])


if __name__ == "__main__":
    main()
