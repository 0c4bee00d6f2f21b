"""What comes of a page, and how politely it is asked for."""

import asyncio
import gzip
import time

import pytest

from agents.errors import Refusal
from tests.support.documents import pdf_of
from tests.support.internet import redirect


async def test_html_pdf_and_plain_text_are_read(internet, browse):
    home = "<nav><a href='team#top'>Our team</a></nav><h1>Anvils</h1><script>x()</script><footer>Acme, Ohio</footer>"
    pages = {
        "/": home,
        "/a.pdf": (200, {}, pdf_of("fee")),
        "/a.txt": (200, {"Content-Type": "text/plain; charset=windows-1250"}, "Řízení".encode("cp1250")),
    }
    site = internet.site("a.test", pages)
    page = await browse(site.url)
    assert (page.text.body, page.links) == ("Anvils\nAcme, Ohio", {f"{site.url}/team": "Our team"})
    assert (await browse(f"{site.url}/a.pdf")).text.body == "[Page 1]\nfee\n"
    assert (await browse(f"{site.url}/a.txt")).text.body == "Řízení"


@pytest.mark.parametrize(
    ("page", "why"),
    [
        ((403, {}, b"Go away"), "blocked the request"),
        ((404, {}, b"Lost"), "HTTP 404"),
        ("", "empty"),
        ("<title>Acme</title><body> </body>", "empty"),
        ("<title>Acme</title><div id=app></div><noscript>Sorry</noscript><script src=a.js></script>", "scripts"),
        ("<h1>a.test</h1><p>Verify you are human to go on.</p>", "only a notice"),
        ((200, {"Content-Type": "image/png"}, bytes(range(256))), "binary"),
        ((200, {"Content-Length": 10**9}, b"A"), "larger than"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 40_000_000, 1)), "larger than"),
        ((200, {"Content-Length": 100}, b"Half"), "broke off"),
        (redirect("/"), "more than 8 times"),
        (lambda: time.sleep(3) or "Late", "in time"),
    ],
)
async def test_an_unreadable_page_says_why(internet, short_patience, browse, page, why):
    with pytest.raises(Refusal, match=f"^Cannot read http://a.test.*{why}"):
        await browse(internet.site("a.test", {"/": page}).url)


@pytest.fixture
def short_patience(monkeypatch):
    monkeypatch.setattr("agents.internet.client.REQUEST_SECONDS", 2)


async def test_robots_txt_is_obeyed_after_a_redirect_too(internet, browse):
    rules = 200, {}, b"User-agent: *\nDisallow: /*.html$\n"
    site = internet.site("a.test", {"/robots.txt": rules, "/a.html": "No", "/b": redirect("/a.html"), "/c": "Yes"})
    for path in ("/a.html", "/b"):
        with pytest.raises(Refusal, match=r"robots\.txt"):
            await browse(site.url + path)
    await browse(f"{site.url}/c")
    assert [visit.path for visit in site.visits] == ["/robots.txt", "/b", "/c"]


async def test_many_readers_make_one_request_a_page_and_two_at_a_time(internet, browse):
    active, peaks = [], []

    def slow():
        active.append(1)
        time.sleep(0.05)
        peaks.append(len(active))
        active.pop()
        return "Text"

    site = internet.site("a.test", {"/": slow})
    await asyncio.gather(*(browse(f"{site.url}/?page={number % 6}") for number in range(30)))
    await browse(f"{site.url}/?page=1#again")
    assert len(site.visits) == 7 and max(peaks) == 2


async def test_retry_after_is_waited_for_or_else_remembered(internet, browse):
    site = internet.site(
        "a.test", {"/": [(429, {"Retry-After": 2}, b""), "Now"], "/b": (503, {"Retry-After": 900}, b"")}
    )
    assert (await browse(site.url)).text.body == "Now"
    assert site.visits[2].at - site.visits[1].at >= 2
    for path in ("/b", "/c"):
        with pytest.raises(Refusal, match="left alone"):
            await browse(site.url + path)
    assert site.paths == ["/", "/", "/b"]
