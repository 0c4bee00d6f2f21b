import asyncio
import ssl
from datetime import UTC, datetime
from ipaddress import ip_address

import pytest
import yarl
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from agents.llm import transport
from agents.llm.client import WIRES
from agents.llm.errors import Fault, ModelError
from agents.llm.request import Endpoint
from tests.support.simulator import Simulator, fail, raw, say


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def secure(tmp_path):
    key, name, now = ed25519.Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=test"), datetime.now(UTC)
    unsigned = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(now.year + 2, 1, 1)
    )
    signed = unsigned.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "server.pem").write_bytes(signed.sign(key, None).public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    with Simulator(tls=context) as simulator:
        yield simulator


async def test_an_untrusted_certificate_is_refused(ask, secure):
    with pytest.raises(ModelError, match="certificate") as failed:
        await ask(to=secure.endpoint())
    assert (failed.value.fault, secure.requests) == (Fault.UNUSABLE, [])


async def test_new_tls_connections_are_spread_out(ask, secure, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.pem"))
    monkeypatch.setattr(transport, "HANDSHAKE_GAP", 0.2)
    replies = await asyncio.gather(*(ask(to=secure.endpoint()) for _ in range(4)))
    assert max(reply.timing.first_token for reply in replies) > 0.5


async def test_a_call_goes_through_the_proxy_in_the_environment(ask, simulator, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", simulator.url.replace("//", "//user:word@"))
    await ask(to=simulator.endpoint(base_url="http://models.invalid/v1"))
    headers = simulator.requests[0].headers
    assert (headers["host"], headers["proxy-authorization"]) == ("models.invalid", "Basic dXNlcjp3b3Jk")


@pytest.mark.parametrize(
    ("url", "proxied"), [("https://a.invalid", True), ("https://a.corp.invalid", False), ("http://localhost:1", False)]
)
def test_loopback_and_no_proxy_hosts_go_direct(monkeypatch, url, proxied):
    monkeypatch.setenv("ALL_PROXY", "proxy.invalid:3128")
    monkeypatch.setenv("NO_PROXY", ".corp.invalid")
    assert (transport.proxy_for(yarl.URL(url)) is not None) is proxied


@pytest.mark.parametrize(
    ("dialect", "base_url", "url", "key_header"),
    [
        ("openai", "https://a.invalid/v1/", "https://a.invalid/v1/chat/completions", "authorization"),
        ("openai", "https://a.openai.azure.com/d?v=1", "https://a.openai.azure.com/d/chat/completions?v=1", "api-key"),
        ("anthropic", "https://a.invalid", "https://a.invalid/v1/messages", "x-api-key"),
    ],
)
def test_addresses_and_keys_are_formed_as_the_vendors_expect(dialect, base_url, url, key_header):
    wire = WIRES[dialect](Endpoint("p", "m", dialect, base_url, " key\n"))
    assert (wire.url, wire.headers[key_header].split()[-1]) == (url, "key")


async def test_a_password_in_the_base_url_is_sent_unless_there_is_a_key_too(ask, simulator):
    base_url = simulator.url.replace("//", "//user:word@") + "/v1"
    await ask(to=simulator.endpoint(base_url=base_url, api_key=""))
    assert simulator.requests[0].headers["authorization"] == "Basic dXNlcjp3b3Jk"
    with pytest.raises(ModelError, match="Keep one"):
        await ask(to=simulator.endpoint(base_url=base_url))


async def test_gathered_chunks_come_together_as_soon_as_the_response_ends(ask, simulator, monkeypatch):
    monkeypatch.setattr(transport, "GATHER_PER_STREAM", 3600)
    monkeypatch.setattr(transport, "LONGEST_GATHER", 3600)
    one, two, three = ({"choices": [{"delta": {"content": text}}]} for text in "abc")
    simulator.play(raw(one, 0.2, two, 0.2, three, "[DONE]"))
    live, seen = [], set()
    reply = asyncio.create_task(ask(live=live))
    while not reply.done():
        seen.add("".join(live))
        await asyncio.sleep(0.005)
    assert (reply.result().text, seen - {"", "abc"}) == ("abc", {"a"})


async def test_no_stream_stays_counted_once_its_call_is_over(ask, model_client, simulator):
    simulator.play(say("Fine."), fail(500, "Boom"))
    await asyncio.gather(ask(), ask(), return_exceptions=True)
    await model_client.context_window(simulator.endpoint())
    assert model_client.transport.streams == 0


async def test_a_whole_reply_survives_a_connection_that_drops_while_it_is_gathered(ask, simulator, monkeypatch):
    monkeypatch.setattr(transport, "GATHER_PER_STREAM", 0.4)
    one, two = ({"choices": [{"delta": {"content": text}}]} for text in "ab")
    simulator.play(raw(one, 0.1, two, "[DONE]", drop=True))
    assert (await ask()).text == "ab"
