import asyncio
import threading
from types import SimpleNamespace

import pytest
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.testing import WebsocketCommunicator

from hydra_site.layers import ServerLoopLayer
from hydra_site.sockets import SocketGuard, is_same_origin

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize(
    ("is_authenticated", "origin", "host", "admitted"),
    [
        (True, "http://localhost:8000", "localhost:8000", True),
        (True, "https://hydra.example.com", "127.0.0.1:8000", True),
        (False, "http://localhost:8000", "localhost:8000", False),
        (True, "http://localhost:3000", "localhost:8000", False),
        (True, "http://other.example.com", "other.example.com", False),
        (True, "null", "localhost:8000", False),
        (True, "", "", False),
    ],
)
async def test_a_socket_needs_sign_in_and_hydras_own_origin(settings, is_authenticated, origin, host, admitted):
    settings.CSRF_TRUSTED_ORIGINS = ["https://hydra.example.com"]
    headers = [(b"origin", origin.encode()), (b"host", host.encode())]
    socket = WebsocketCommunicator(SocketGuard(AsyncWebsocketConsumer.as_asgi()), "/", headers)
    socket.scope["user"] = SimpleNamespace(is_authenticated=is_authenticated)
    assert (await socket.connect(10))[0] == admitted
    await socket.disconnect()


def test_behind_tls_a_plain_http_page_is_another_origin(settings):
    settings.ALLOWED_HOSTS, settings.SECURE_SSL_REDIRECT = ["hydra.example.com"], True
    assert not is_same_origin("http://hydra.example.com", "hydra.example.com")


async def test_sends_from_another_loop_wake_the_server_and_keep_their_order():
    layer = ServerLoopLayer()
    await layer.group_add("news", "reader")

    async def send():
        await asyncio.sleep(0.05)  # until the reader's loop sleeps
        for number in range(50):
            await layer.group_send("news", {"number": number})

    threading.Thread(target=asyncio.run, args=[send()]).start()
    async with asyncio.timeout(20):
        assert [(await layer.receive("reader"))["number"] for _ in range(50)] == list(range(50))
