"""The tools that read the web: fetch_url and web_search."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct
from yarl import URL

from agents.errors import Refusal
from agents.internet.sites import web_url
from agents.steps import Passage
from agents.tools.tool import Context, Output, tool
from agents.workspace.reading import QUEUE_SECONDS, excerpt, room_in
from agents.workspace.search import Count

if TYPE_CHECKING:
    from agents.documents.download import WebPage
    from agents.internet.search import Hit

MAX_LINKS = 40
LINK_CHARS = 3000
QUERY_CHARS, QUERY_WORDS = 400, 50  # Brave's limits


class Web(ABC):
    """The web as one mission may reach it."""

    can_search: bool

    @abstractmethod
    async def permitted(self, urls: Collection[URL]) -> set[URL]: ...

    @abstractmethod
    async def open(self, url: URL, waits: list[float]) -> "WebPage": ...

    @abstractmethod
    async def search(self, query: str, waits: list[float]) -> "list[Hit]":
        """Its hits are permitted from then on."""


class FetchArguments(Struct):
    url: str
    offset: Annotated[Count | None, Meta(description="The first line, from 1")] = None


class SearchArguments(Struct):
    query: str


def _web(context: Context) -> Web:
    return context.need(Web, "This agent has no web access.")  # type: ignore[type-abstract]


@tool(FetchArguments, timeout=QUEUE_SECONDS)
async def fetch_url(context: Context, arguments: FetchArguments) -> Output:
    """Read a web page or PDF as text, with its links. Go on with offset."""
    web, room = _web(context), room_in(context)
    page = await web.open(web_url(arguments.url), context.waits)
    first = arguments.offset or 1
    links = await _links(web, page, min(LINK_CHARS, room // 5)) if first == 1 else ""
    shown = excerpt(page.url, page.text, first, room - len(links))
    return Output(shown.text + links, passages=shown.passages, extent=shown.extent)


async def _links(web: Web, page: "WebPage", room: int) -> str:
    labels: dict[URL, str] = {}
    for address, label in page.links.items():
        with suppress(Refusal):
            labels.setdefault(web_url(address), label)
    labels.pop(web_url(page.url), None)
    permitted = await web.permitted(labels)
    lines = []
    for line in islice((f"\n{label}: {url}" for url, label in labels.items() if url in permitted), MAX_LINKS):
        if len(line) <= room:
            room -= len(line)
            lines.append(line)
    return f"\n[Links that you may fetch, {len(lines)} of {len(permitted)}]{''.join(lines)}" if lines else ""


@tool(
    SearchArguments,
    timeout=QUEUE_SECONDS,
    offered=lambda context: Web in context.resources and _web(context).can_search,
)
async def web_search(context: Context, arguments: SearchArguments) -> Output:
    """Search the web. Shows titles, addresses and snippets; fetch_url reads a result."""
    words = arguments.query.split()
    if not words or len(words) > QUERY_WORDS or len(query := " ".join(words)) > QUERY_CHARS:
        raise Refusal(f"A query has from 1 to {QUERY_WORDS} words, and at most {QUERY_CHARS} characters.")
    shown, passages = "", []
    for hit in await _web(context).search(query, context.waits):
        heading = f"{hit.title}\n{hit.url}\n"
        start = len(shown) + len(heading)
        if shown and start + len(hit.snippet) > room_in(context):
            break
        passages.append(Passage(str(hit.url), start, start + len(hit.snippet)))
        shown += f"{heading}{hit.snippet}\n\n"
    return Output(shown[:-2] or "No results.", passages=tuple(passages))
