import shlex
import socket
import sys
from pathlib import Path

import pytest

from agents.mcp_servers import connections, hub
from agents.mcp_servers.models import McpServer
from tests.support.services import Service, running, wait_until

SAMPLE = [sys.executable, str(Path(__file__).with_name("sample_server.py"))]


class HttpSample(Service):
    def __init__(self):
        super().__init__()
        self.command, self.url = [*SAMPLE, str(self.port)], f"http://127.0.0.1:{self.port}/mcp"

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture(autouse=True)
def closed_afterwards(transactional_db, monkeypatch):
    monkeypatch.setattr(connections, "CHECK_SECONDS", 0.2)
    yield
    McpServer.objects.all().delete()
    wait_until(lambda: not connections.OPEN)


@pytest.fixture
def command():
    return shlex.join(SAMPLE)


@pytest.fixture
def http_sample():
    yield from running(HttpSample())


@pytest.fixture
def stdio(command):
    server = McpServer.objects.create(name="sample", command=command, environment='TOKEN="open sesame"')
    hub.list_tools(server)
    return server


@pytest.fixture
def http(http_sample):
    server = McpServer.objects.create(name="sample", url=http_sample.url, headers='X-Token="open sesame"')
    hub.list_tools(server)
    return server
