"""No private address is connected to. Only this file's own loopback servers are ever asked for."""

from ipaddress import ip_network

import pytest

from agents.errors import Refusal
from agents.internet.addresses import may_connect
from tests.support.internet import redirect


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "192.0.0.9"),
        *("224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%1", "fd00::1", "fec0::1", "ff0e::1", "::10.1.2.3"),
        *("::ffff:10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::", "2001::1"),
    ],
)
def test_what_is_not_global_is_judged_private(address):
    assert not may_connect(address, [])


def test_public_and_listed_addresses_pass():
    assert all(may_connect(address, []) for address in ("1.2.3.4", "2a00::1", "::ffff:1.2.3.4", "64:ff9b::1.2.3.4"))
    listed = [ip_network("10.1.0.0/16")]
    assert may_connect("10.1.2.3", listed) and not may_connect("10.2.2.3", listed)


@pytest.mark.parametrize(
    "host", ["inner.test", "127.0.0.1", "127.1", "2130706433", "0177.0.0.1", "0x7f.0.0.1", "[::ffff:127.0.0.1]"]
)
async def test_loopback_is_refused_however_it_is_spelt(internet, browse, host):
    site = internet.site("inner.test", {"/": "Inside"})
    internet.names["0x7f.0.0.1"] = ["127.0.0.1"]  # as the system's resolver would
    with pytest.raises(Refusal, match=r"private|not written in a usual way"):
        await browse(f"http://{host}:{site.server_port}/", listed=False)
    assert not site.visits
    assert (await browse(site.url)).text.body == "Inside"


async def test_a_redirect_to_an_unlisted_address_is_refused(internet, browse):
    inner = internet.site("inner.test", {"/": "Inside"}, "127.0.0.2")
    outer = internet.site("outer.test", {"/": redirect(inner.url), "/robots.txt": (404, {}, b"")})
    with pytest.raises(Refusal, match="private"):
        await browse(outer.url)
    assert outer.paths == ["/"] and not inner.visits


async def test_a_name_that_changes_its_address_is_judged_by_the_new_one(internet, browse):
    inner = internet.site("fickle.test", {"/": "Inside"}, "127.0.0.2")
    outer = internet.site("fickle.test", {"/": redirect(inner.url)})
    internet.names["fickle.test"] = ["127.0.0.1", "127.0.0.2"]
    with pytest.raises(Refusal, match="private"):
        await browse(outer.url)
    assert outer.paths == ["/"] and not inner.visits


async def test_only_plain_http_addresses_are_fetched(internet, browse, tmp_path):
    site = internet.site("a.test", {})
    for odd in (tmp_path.as_uri(), site.url.replace("http", "ftp"), site.url.replace("//", "//me:pw@")):
        site.pages["/"] = redirect(odd)
        for url in (odd, site.url):
            with pytest.raises(Refusal, match=r"http or https address|password"):
                await browse(url)
    assert site.paths == ["/"] * 3


async def test_no_cookie_or_proxy_is_used(internet, browse, monkeypatch):
    proxy = internet.site("proxy.test", {})
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
    site = internet.site("a.test", {"/": (302, {"Location": "/b", "Set-Cookie": "id=1"}, b""), "/b": "Here"})
    assert (await browse(site.url)).url == f"{site.url}/b"
    headers = site.visits[-1].headers
    assert "Cookie" not in headers and headers["User-Agent"].startswith("HydraSwarm/") and not proxy.visits
