"""Asking SearXNG or Brave."""

import html
import re
from contextlib import aclosing, suppress
from ipaddress import ip_network
from typing import NamedTuple

import msgspec
from yarl import URL

from agents.documents.files import explained
from agents.errors import Refusal
from agents.internet.client import Client
from agents.internet.models import SearchService
from agents.internet.pacing import pace_of
from agents.internet.sites import web_url

RESULTS = 10
AT_ONCE = 16
ANYWHERE = (ip_network("0.0.0.0/0"), ip_network("::/0"))  # an admin gave the address, and SearXNG's is often private
ADVICE = {
    ("searxng", 403): " Add json to search.formats in its settings.yml.",
    ("searxng", 429): " Turn its limiter off, or lower the rate in the admin.",
    ("brave", 401): " Check its key in the admin.",
    ("brave", 422): " Check its key in the admin.",
    ("brave", 429): " Its quota is spent, or the rate in the admin is above the plan's.",
}


class Hit(NamedTuple):
    url: URL
    title: str
    snippet: str


class _Result(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None  # SearXNG's snippet
    description: str | None = None  # Brave's


class _Answer(msgspec.Struct):
    results: list[_Result] = []
    unresponsive_engines: list[object] = []
    web: "_Answer | None" = None  # where Brave has its results


async def search(service: SearchService, query: str, waits: list[float], workers: int = 1) -> list[Hit]:
    """Each of `workers` keeps to its share of the service's rate."""
    url, headers = URL(service.endpoint), {"Accept": "application/json"}
    if service.kind == SearchService.Kind.BRAVE:
        url = url.update_query(q=query, count=RESULTS, result_filter="web", text_decorations="false")
        headers["X-Subscription-Token"] = service.key.reveal()
    else:
        url = url.update_query(q=query, format="json")
    pace, spacing = pace_of(service.endpoint, AT_ONCE), 60 * workers / service.per_minute
    with explained(service.get_kind_display(), "search with"):
        async with aclosing(Client(ANYWHERE)) as client:
            response = await client.get(url, pace, spacing, waits, headers)
        if not response.ok:
            raise Refusal(f"it answered HTTP {response.status}.{ADVICE.get((service.kind, response.status), '')}")
        return _hits(response.body)


def _hits(body: bytes) -> list[Hit]:
    try:
        answer = msgspec.json.decode(body, type=_Answer)
    except msgspec.DecodeError:
        raise Refusal("its answer is not a list of results. Check its address in the admin.") from None
    if answer.unresponsive_engines and not answer.results:
        raise Refusal("the engines behind it did not answer.")
    hits = []
    for result in (answer.web or answer).results:
        with suppress(Refusal):  # a magnet link, say
            hits.append(
                Hit(web_url(result.url or ""), _plain(result.title), _plain(result.content or result.description))
            )
    return hits[:RESULTS]


def _plain(text: str | None) -> str:
    return " ".join(html.unescape(re.sub(r"</?strong>", "", text or "")).split())[:400]
