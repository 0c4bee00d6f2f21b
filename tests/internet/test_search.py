import asyncio
import json
from urllib.parse import parse_qs, urlsplit

import pytest

from agents.errors import Refusal
from agents.internet.models import SearchService
from agents.internet.search import search
from agents.models.secret import Secret


def answer(**body):
    return 200, {"Content-Type": "application/json"}, json.dumps(body).encode()


async def test_brave_is_asked_and_read_in_its_own_format(internet):
    result = {"url": "https://a.example/x", "title": "A &amp; B", "description": "Big <strong>anvils</strong>"}
    pages = [answer(type="search", web={"type": "search", "results": [result]}), answer(type="search")]
    site = internet.site("brave.test", {"/res/v1/web/search": pages})
    service = SearchService(kind="brave", address=site.url, key=Secret.of("k1"), per_minute=6000)
    [(url, title, snippet)] = await search(service, "a & b", [])
    assert (str(url), title, snippet) == ("https://a.example/x", "A & B", "Big anvils")
    assert parse_qs(urlsplit(site.paths[0]).query)["q"] == ["a & b"]
    assert site.visits[0].headers["X-Subscription-Token"] == "k1"
    assert await search(service, "nothing", []) == []


async def test_searches_keep_to_the_rate(internet):
    site = internet.site("searx.test", {"/search": answer(results=[])})
    service, waits = SearchService(address=site.url, per_minute=600), []
    await asyncio.gather(*(search(service, "a", waits, workers=2) for _ in range(3)))
    assert sum(waits) >= 0.55  # one waits a fifth of a second, and one twice that


@pytest.mark.parametrize(
    ("page", "why"),
    [
        ((403, {}, b""), "search.formats"),
        ("<html>", "not a list of results"),
        (answer(results=[], unresponsive_engines=[["bing", "timeout"]]), "did not answer"),
    ],
)
async def test_a_failed_search_is_not_an_empty_one(internet, page, why):
    with pytest.raises(Refusal, match=why):
        await search(SearchService(address=internet.site("searx.test", {"/search": page}).url), "a", [])


def test_the_admin_checks_and_tests_what_is_saved(internet, admin_client, transactional_db):
    site = internet.site("searx.test", {"/search": answer(results=[{"url": "https://a.example", "content": None}])})

    def add(model, **form):
        return admin_client.post(f"/admin/internet/{model}/add/", form, follow=True).text

    form = {"address": site.url, "per_minute": 6000, "enabled": "on"}
    assert "needs an API key" in add("searchservice", kind="brave", **form)
    assert "Results for “hydra”: 1" in add("searchservice", kind="searxng", **form)
    assert "Results for “hydra”" not in add("searchservice", kind="brave", key="k1", **form)
    assert site.visits[-1].headers["X-Subscription-Token"] == "k1"
    listed = admin_client.get("/admin/internet/searchservice/").text
    assert listed.index("In use") < listed.index("Unused: an older one")
    assert "needs its address" in add("searchservice", kind="searxng", per_minute=60)
    assert "Begin it with http" in add("searchservice", kind="searxng", per_minute=60, address="searx.test:8080")
    assert "Write an IP address" in add("privatenetwork", network="intranet")
