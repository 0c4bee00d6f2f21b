"""Web sites on loopback, behind a resolver that looks nothing up."""

import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest


class Visit(NamedTuple):
    path: str
    headers: object
    at: float


class Site(ThreadingHTTPServer):
    """`pages` maps a path to HTML, to (status, headers, body), or to a list of those in turn. All else is 404."""

    def __init__(self, host, pages, address):
        super().__init__((address, 0), Handler)
        self.pages, self.visits = pages, []
        self.url = f"http://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [visit.path for visit in self.visits if visit.path != "/robots.txt"]

    def handle_error(self, request, client_address):
        """Clients hang up on pages that are too large."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(Visit(self.path, self.headers, time.monotonic()))
        page = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        page = page.pop(0) if isinstance(page, list) else page() if callable(page) else page
        status, headers, body = (200, {"Content-Type": "text/html"}, page.encode()) if isinstance(page, str) else page
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Internet:
    def __init__(self):
        self.names, self.sites = {}, []  # a name's addresses are given out in turn, the last repeating

    def site(self, host, pages, address="127.0.0.1"):
        self.names[host] = [address]
        self.sites.append(Site(host, pages, address))
        return self.sites[-1]

    async def resolve(self, host, port=0, family=0):
        if not (addresses := self.names.get(host)):
            raise OSError("unknown name")
        address = addresses.pop(0) if len(addresses) > 1 else addresses[0]
        return [{"hostname": host, "host": address, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]


def redirect(to):
    return 302, {"Location": to}, b""


@pytest.fixture
def internet(monkeypatch):
    internet = Internet()
    monkeypatch.setattr("agents.internet.client.ThreadedResolver", lambda: internet)
    monkeypatch.setattr("agents.internet.pacing.SPACING_SECONDS", 0.001)
    yield internet
    for site in internet.sites:
        site.shutdown()
        site.server_close()


@pytest.fixture
def loopback_listed(transactional_db):
    from agents.internet.models import PrivateNetwork

    PrivateNetwork.objects.create(network="127.0.0.1")


@pytest.fixture
async def browse(internet):
    """`await browse(url)` as a mission that may read any site, where an admin has listed 127.0.0.1."""
    from ipaddress import ip_network

    from agents.internet.browser import Browser
    from agents.internet.sites import web_url

    browsers = {True: Browser([ip_network("127.0.0.1")]), False: Browser([])}

    async def anywhere(url):
        return True

    async def browse(url, listed=True):
        return await browsers[listed].open(web_url(url), anywhere, [])

    yield browse
    for browser in browsers.values():
        await browser.aclose()
