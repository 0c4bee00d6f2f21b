"""Stored missions to look at with no engine running, and sockets to the dashboard."""

import asyncio
import contextlib
import json

import pytest


@pytest.fixture
def people(django_user_model):
    """Three who are not staff, by name."""
    return {name: django_user_model.objects.create_user(name) for name in ("owner", "friend", "stranger")}


@pytest.fixture
def stored_mission(people, simulator, monkeypatch):
    """`stored_mission(n)` launches a map over n targets for the owner. No worker takes it."""
    from swarms.findings.values import Target
    from swarms.missions.launch import Launch, launch

    for name, value in simulator.env.items():
        monkeypatch.setenv(name, value)

    def store(count=3, goal="Look into it.", **choices):
        targets = [Target(f"target{number}") for number in range(count)]
        return launch(Launch(goal, people["owner"], mode="map", targets=targets, **choices))

    return store


class Socket:
    def __init__(self, run, connection):
        self.run, self.connection = run, connection

    def receive(self):
        """The next message, or the close code."""
        message = self.run(self.connection.receive(20))
        return json.loads(message.data) if isinstance(message.data, str) else message.data

    def events_up_to(self, number):
        events = []
        while not events or events[-1]["number"] < number:
            events += self.receive()["events"]
        return events


@pytest.fixture
def open_socket(server):
    """`open_socket(client, path)` gives a Socket, or None if the handshake is refused."""
    import aiohttp

    sessions = []

    async def connect(client, path):
        sessions.append(aiohttp.ClientSession(cookies={name: c.value for name, c in client.cookies.items()}))
        with contextlib.suppress(aiohttp.WSServerHandshakeError):
            return Socket(loop.run_until_complete, await sessions[-1].ws_connect(server + path, origin=server))

    loop = asyncio.new_event_loop()
    yield lambda client, path: loop.run_until_complete(connect(client, path))
    for session in sessions:
        loop.run_until_complete(session.close())
    loop.close()


def signed_in_as(user):
    from django.test import Client

    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client
