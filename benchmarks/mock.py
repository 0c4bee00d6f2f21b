"""A Chat Completions server that costs next to nothing, so that a benchmark measures its client.

Every conversation goes the same way: `read` calls on its target (two by default), then a report. A reply is 20 chunks.

    POST /v1/chat/completions
    GET  /stats                       counts since the last reset
    GET  /reset?latency=0.2&rpm=1200  starts again; takes any field of `Settings`
"""

import argparse
import asyncio
import math
import re
import time
from collections import deque
from dataclasses import dataclass, fields
from functools import lru_cache
from http.client import responses
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

import msgspec
import uvloop
from msgspec import Struct, json

FRAGMENTS = 17  # of the arguments; the opening, the finish and the usage make 20 chunks
REPORT_TOOLS = ("report", "final_result")
FINDING = {
    "summary": "Failed requests are sent again with no limit on the attempts.",
    "leads": [
        {"claim": "Nothing ever ends the retries.", "confidence": 0.9},
        {"claim": "The timeout cannot be changed.", "confidence": 0.6},
    ],
}
USAGE = {"prompt_tokens": 2500, "completion_tokens": 60, "total_tokens": 2560}
THROTTLED = {"error": {"message": "Too many requests", "type": "requests", "code": "rate_limit_exceeded"}}
TARGET = re.compile(r"(?:Target: |target=)([\w/.-]+)")
CONTENT_LENGTH = re.compile(rb"content-length:\s*(\d+)", re.IGNORECASE)
SERIAL = "########"  # stands for the call's number in cached chunks, whose lengths must not change


@dataclass(frozen=True)
class Settings:
    latency: float = 1.0  # seconds from the start of service to the last chunk
    rpm: int = 0  # 0 for no limit
    burst: float = 1.0  # seconds of the limit that may be spent at once
    headers: int = 1  # 0: no limit headers, though a 429 still has retry-after
    parallel: int = 0  # requests served at once, while the rest queue; 0 for all
    paced: int = 1  # 0: every chunk comes at the end
    reads: int = 2  # before the report


class Stats(Struct):
    calls: int = 0
    streamed: int = 0
    completed: int = 0
    http_429: int = 0
    peak_concurrency: int = 0
    first_request: float | None = None
    last_response: float | None = None
    cpu_s: float = 0


class Message(Struct):
    role: str
    content: msgspec.Raw = msgspec.Raw()


class Named(Struct):
    name: str


class Tool(Struct):
    function: Named


class Chat(Struct):
    messages: list[Message]
    tools: list[Tool] | None = None
    stream: bool | None = False


def next_move(chat: Chat, reads: int) -> tuple[str | None, str]:
    """The tool to call and its arguments; with no tool to report by, the report is plain text."""
    if sum(message.role == "tool" for message in chat.messages) >= reads:
        offered = [tool.function.name for tool in chat.tools or () if tool.function.name.lower() in REPORT_TOOLS]
        return offered[0] if offered else None, json.encode(FINDING).decode()
    asked = TARGET.search("".join(str(each.content, "utf-8") for each in chat.messages if each.role == "user"))
    return "read", json.encode({"path": asked[1] if asked else "src/module.py"}).decode()


def completion(kind: str, *choices: dict[str, Any], **more: Any) -> bytes:
    head = {"id": f"chatcmpl-{SERIAL}", "object": kind, "created": 1, "model": "gpt-4o-mini"}
    return json.encode(head | {"choices": [{"index": 0, "finish_reason": None} | each for each in choices]} | more)


def assistant(tool: str | None, text: str) -> dict[str, Any]:
    if not tool:
        return {"role": "assistant", "content": text}
    call = {"index": 0, "id": f"call_{SERIAL}", "type": "function", "function": {"name": tool, "arguments": text}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def finish(tool: str | None) -> dict[str, str]:
    return {"finish_reason": "tool_calls" if tool else "stop"}


@lru_cache(maxsize=8192)
def chunks(tool: str | None, text: str) -> tuple[bytes, ...]:
    cuts = [len(text) * index // FRAGMENTS for index in range(FRAGMENTS + 1)]
    deltas = [assistant(tool, "")] + [
        {"tool_calls": [{"index": 0, "function": {"arguments": piece}}]} if tool else {"content": piece}
        for piece in map(text.__getitem__, map(slice, cuts, cuts[1:]))
    ]
    kind = "chat.completion.chunk"
    events = [completion(kind, {"delta": delta}) for delta in deltas]
    events += completion(kind, {"delta": {}} | finish(tool)), completion(kind, usage=USAGE) + b"\n\ndata: [DONE]"
    framed = [b"%x\r\ndata: %b\n\n\r\n" % (len(event) + len("data: \n\n"), event) for event in events]
    return *framed[:-1], framed[-1] + b"0\r\n\r\n"


def http_head(status: int, headers: dict[str, object]) -> bytes:
    lines = [f"HTTP/1.1 {status} {responses[status]}", *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def http_json(status: int, body: bytes, headers: dict[str, object] | None = None) -> bytes:
    return (
        http_head(status, {"content-type": "application/json", "content-length": len(body), **(headers or {})}) + body
    )


class Provider:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.stats = settings, Stats()
        self.loop = asyncio.get_running_loop()
        self.cpu_at_start = time.process_time()
        self.rate = settings.rpm / 60
        self.allowance = self.capacity = max(1, self.rate * settings.burst)
        self.refilled_at = time.monotonic()
        self.serving = 0
        self.queue: deque[tuple[asyncio.Transport, list[bytes]]] = deque()

    def receive(self, client: asyncio.Transport, chat: Chat) -> None:
        stats = self.stats
        stats.first_request = stats.first_request or time.time()
        headers = self.charge() if self.rate else {}
        if "retry-after" in headers:
            stats.http_429 += 1
            return client.write(http_json(429, json.encode(THROTTLED), headers))
        stats.calls += 1
        stats.streamed += bool(chat.stream)
        self.queue.append((client, self.reply(chat, headers)))
        stats.peak_concurrency = max(stats.peak_concurrency, self.serving + len(self.queue))
        return self.serve_next()

    def charge(self) -> dict[str, object]:
        now = time.monotonic()
        self.allowance = min(self.capacity, self.allowance + self.rate * (now - self.refilled_at))
        self.refilled_at = now
        headers: dict[str, object] = {}
        if self.allowance < 1:
            headers["retry-after"] = math.ceil((1 - self.allowance) / self.rate)
        else:
            self.allowance -= 1
        if self.settings.headers:
            headers["x-ratelimit-limit-requests"] = self.settings.rpm
            headers["x-ratelimit-remaining-requests"] = int(self.allowance)
            headers["x-ratelimit-reset-requests"] = (
                f"{math.ceil(1000 * (self.capacity - self.allowance) / self.rate)}ms"
            )
        return headers

    def reply(self, chat: Chat, headers: dict[str, object]) -> list[bytes]:
        tool, text = next_move(chat, self.settings.reads)
        if chat.stream:
            first, *rest = chunks(tool, text)
            head = http_head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"} | headers)
            parts = [head + first, *rest] if self.settings.paced else [b"".join([head, first, *rest])]
        else:
            body = completion("chat.completion", {"message": assistant(tool, text)} | finish(tool), usage=USAGE)
            parts = [http_json(200, body, headers)]
        placeholder, serial = SERIAL.encode(), b"%08x" % self.stats.calls
        return [part.replace(placeholder, serial) for part in parts]

    def serve_next(self) -> None:
        if self.queue and self.serving < (self.settings.parallel or math.inf):
            client, parts = self.queue.popleft()
            self.serving += 1
            gap = self.settings.latency / len(parts)
            due = self.loop.time() + gap
            self.loop.call_at(due, self.write, client, deque(parts), due, gap)

    def write(self, client: asyncio.Transport, parts: deque[bytes], due: float, gap: float) -> None:
        if not client.is_closing():
            client.write(parts.popleft())
            if parts:
                self.loop.call_at(due + gap, self.write, client, parts, due + gap, gap)
                return
            self.stats.completed += 1
            self.stats.last_response = time.time()
        self.serving -= 1
        self.serve_next()


class Server:
    def __init__(self, defaults: dict[str, Any]) -> None:
        self.defaults = defaults
        self.provider = Provider(Settings(**defaults))

    def handle(self, client: asyncio.Transport, target: str, body: bytearray) -> None:
        url = urlsplit(target)
        if url.path == "/v1/chat/completions":
            return self.provider.receive(client, json.decode(body, type=Chat))
        if url.path == "/reset":
            self.provider = Provider(
                msgspec.convert(self.defaults | dict(parse_qsl(url.query)), Settings, strict=False)
            )
        elif url.path != "/stats":
            return client.write(http_json(404, b"{}"))
        self.provider.stats.cpu_s = round(time.process_time() - self.provider.cpu_at_start, 2)
        return client.write(http_json(200, json.encode(self.provider.stats)))


class Connection(asyncio.Protocol):
    def __init__(self, server: Server) -> None:
        self.server, self.received = server, bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.client = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.received += data
        if (head_ends := self.received.find(b"\r\n\r\n")) < 0:
            return
        length = CONTENT_LENGTH.search(self.received, 0, head_ends)
        body_starts = head_ends + 4
        if len(self.received) >= body_starts + (int(length[1]) if length else 0):
            request, self.received = self.received, bytearray()
            self.server.handle(self.client, request.split(b" ", 2)[1].decode(), request[body_starts:])


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, default=0, help="by default a free one")
    for setting in fields(Settings):
        parser.add_argument(f"--{setting.name}", type=type(setting.default), default=setting.default)
    options = vars(parser.parse_args())
    port, server = options.pop("port"), Server(options)
    loop = asyncio.get_running_loop()
    listener = await loop.create_server(lambda: Connection(server), "127.0.0.1", port, backlog=4096)
    print(f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}", flush=True)
    await listener.serve_forever()


if __name__ == "__main__":
    uvloop.run(main())
