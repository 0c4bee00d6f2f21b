"""One streamed call to a model. Lanes, rate limits and retries are the gateway's."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from typing import Protocol

import aiohttp
import httpx
import msgspec

from agents.llm.anthropic_messages import MessagesWire
from agents.llm.draft import CUT_OFF, Draft, ErrorEvent, is_cut_off
from agents.llm.errors import Fault, ModelError
from agents.llm.faults import Refused, classify, scrub
from agents.llm.openai_chat import ChatWire
from agents.llm.prices import cost_of
from agents.llm.request import Dialect, Endpoint, Request
from agents.llm.sse import EventSplitter
from agents.llm.tokens import estimate_tokens
from agents.llm.transport import MOST_BYTES, ResponseStream, Transport, whole_body
from agents.llm.watchdog import HOSTED, LOCAL, Deadlines, ServerQueue, Watchdog
from agents.llm.windows import Windows
from agents.llm.wire import Body, Wire
from agents.steps import Reply, Timing, Usage

WIRES: dict[Dialect, type[Wire]] = {"openai": ChatWire, "anthropic": MessagesWire}
ROOM_TO_REPLY = 128  # tokens


class Observer(Protocol):
    def on_headers(self, status: int, headers: Mapping[str, str]) -> None: ...

    def on_first_token(self) -> None: ...

    def on_lost(self, usage: Usage) -> None:
        """The model had begun a reply, which will be billed although nothing came of it."""


class Unobserved:
    def on_headers(self, status: int, headers: Mapping[str, str]) -> None: ...

    def on_first_token(self) -> None: ...

    def on_lost(self, usage: Usage) -> None: ...


class ModelClient:
    """Make one for each event loop."""

    def __init__(self, deadlines: Deadlines | None = None) -> None:
        self.transport = Transport()
        self.deadlines = deadlines
        self.windows = Windows(httpx.AsyncClient(transport=self.transport, trust_env=False))
        self.wires: dict[Endpoint, Wire] = {}
        self.queues: defaultdict[str, ServerQueue] = defaultdict(ServerQueue)

    async def aclose(self) -> None:
        self.windows.cancel()
        await self.transport.aclose()

    async def context_window(self, endpoint: Endpoint) -> int | None:
        try:
            return endpoint.context_window or await self.windows.of(self._wire(endpoint))
        except ModelError:  # a malformed endpoint, which the first call will report
            return None

    async def attempt(self, endpoint: Endpoint, request: Request, observer: Observer, live: list[str]) -> Reply:
        """Call the model once, appending what it writes to `live`. Only a refused parameter is tried again."""
        wire, shown = self._wire(endpoint), len(live)
        while True:
            draft, reply = wire.draft(live), None
            try:
                self._check_fit(wire, request)
                body = wire.body(request)
                reply = await self._call(wire, request, body, observer, draft)
                return reply
            except UnicodeEncodeError:
                raise ModelError(Fault.REJECTED, "The prompt holds text that is not valid Unicode.") from None
            except ModelError as error:
                del live[shown:]
                if error.fault is Fault.CONTEXT_TOO_LONG:
                    self.windows.doubt(wire)
                if not (isinstance(error, Refused) and wire.adapt(body, error.detail)):
                    raise
            finally:
                if draft.begun and not reply:
                    observer.on_lost(draft.usage(request))

    def _wire(self, endpoint: Endpoint) -> Wire:
        if (wire := self.wires.get(endpoint)) is None:
            wire = self.wires[endpoint] = WIRES[endpoint.dialect](endpoint)
        return wire

    def _check_fit(self, wire: Wire, request: Request) -> None:
        """Ollama cuts a long prompt without a word, and an admin who sets a window may be speaking of Ollama."""
        window = wire.endpoint.context_window or (self.windows.known.get(wire) if wire.is_ollama else None)
        if window and (needed := estimate_tokens(request) + min(ROOM_TO_REPLY, request.max_output_tokens)) > window:
            raise ModelError(
                Fault.CONTEXT_TOO_LONG,
                f"The prompt needs about {needed:,} tokens, but the context window of {wire.endpoint.name} is "
                f"{window:,}. Shorten it, or serve a larger window: for Ollama, raise OLLAMA_CONTEXT_LENGTH.",
            )

    async def _call(self, wire: Wire, request: Request, body: Body, observer: Observer, draft: Draft) -> Reply:
        endpoint = wire.endpoint
        sent = httpx.Request("POST", wire.url, headers=wire.headers, stream=httpx.ByteStream(msgspec.json.encode(body)))
        deadlines = self.deadlines or (LOCAL if endpoint.free or wire.is_llama_cpp or wire.is_ollama else HOSTED)
        try:
            async with asyncio.timeout(None) as timeout:
                watchdog = Watchdog(timeout, deadlines, self.queues[endpoint.base_url], request.stream_seconds)
                try:
                    response = await self.transport.handle_async_request(sent)
                    try:
                        await _receive(wire, response, draft, observer, watchdog)
                    finally:
                        await response.aclose()
                finally:
                    watchdog.timer.cancel()
        except ErrorEvent as event:
            raise classify(endpoint, 200, event.args[0], {}) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise ModelError(Fault.TRANSIENT, f"{endpoint.name} sent a malformed reply ({error}).") from None
        except (httpx.RequestError, aiohttp.ClientError, OSError) as error:
            if not draft.ended:
                raise _connection_error(wire, error, watchdog) from None
        return _reply(wire, request, draft, watchdog)


async def _receive(wire: Wire, response: httpx.Response, draft: Draft, observer: Observer, watchdog: Watchdog) -> None:
    endpoint, status, headers = wire.endpoint, response.status_code, dict(response.headers.items())
    wire.recognize(headers)
    observer.on_headers(status, headers)
    kind = headers.get("content-type", "")
    if status != 200:
        raise classify(endpoint, status, await whole_body(response), headers)
    if "html" in kind:
        raise ModelError(Fault.UNUSABLE, f"{endpoint.name} answered with a web page. Check the base URL.")
    chunks = response.stream
    if "application/json" in kind:  # a server that does not stream, or mislabels its stream
        whole = (await whole_body(response)).strip()
        chunks = httpx.ByteStream(b"data:%b\n\n" % b"".join(whole.splitlines()) if whole[:1] == b"{" else whole + b"\n")
    split, take, now, queue, received = EventSplitter().feed, draft.take, watchdog.loop.time, watchdog.queue, 0
    async for chunk in chunks:  # type: ignore[union-attr]
        for event in split(chunk):
            take(event)
        watchdog.heard = now()
        if draft.begun:
            queue.moved = watchdog.heard
            if watchdog.begun is None:
                watchdog.begin()
                observer.on_first_token()
        if (received := received + len(chunk)) > MOST_BYTES:
            raise ModelError(Fault.REJECTED, f"{endpoint.name} sent more than {MOST_BYTES >> 20} MB in one reply.")
        if draft.ended:
            watchdog.linger()
        elif draft.begun and isinstance(chunks, ResponseStream):
            await chunks.gather()
    if not draft.ended:
        for event in split(b"\n\n"):  # the last event may lack its blank line
            take(event)


def _connection_error(wire: Wire, error: Exception, watchdog: Watchdog) -> ModelError:
    name = wire.endpoint.name
    if watchdog.timeout.expired():
        return ModelError(watchdog.fault, f"{name} {watchdog.verdict}.")
    hopeless = (aiohttp.ClientConnectorCertificateError, httpx.UnsupportedProtocol)
    fault = Fault.UNUSABLE if isinstance(error, hopeless) or isinstance(error.__cause__, hopeless) else Fault.TRANSIENT
    reason = scrub(str(error), wire.endpoint)[:300] or type(error).__name__
    return ModelError(fault, f"The connection to {name} at {wire.url.netloc.decode()} failed: {reason}")


def _reply(wire: Wire, request: Request, draft: Draft, watchdog: Watchdog) -> Reply:
    endpoint, now = wire.endpoint, watchdog.loop.time()
    if not (draft.stop_reason or draft.ended):
        raise ModelError(Fault.TRANSIENT, f"{endpoint.name} broke off its reply.")
    if draft.stop_reason in ("content_filter", "refusal"):
        raise ModelError(Fault.REJECTED, f"{endpoint.name} declined to answer ({draft.stop_reason}).")
    calls, usage = draft.finished_calls(request), draft.usage(request)
    at_limit = usage.output_tokens >= wire.max_tokens(request)
    begun = watchdog.begun or now
    return Reply(
        text="".join(draft.text),
        calls=calls,
        usage=usage,
        cost_usd=0.0 if endpoint.free else cost_of(usage, endpoint.price) if endpoint.price else None,
        truncated=draft.stop_reason in CUT_OFF or any(is_cut_off(call, at_limit) for call in calls),
        echo=draft.echo(),
        notices=wire.notices(request),
        timing=Timing(first_token=round(begun - watchdog.sent, 4), working=round(now - begun, 4)),
    )
