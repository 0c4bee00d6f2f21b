import asyncio
import inspect
import json
import math
import threading
from contextlib import nullcontext, suppress

from agents.llm.request import Endpoint
from tests.support.simulated.answers import Answer, Failure, Raw, default_model, fail, joined, say
from tests.support.simulated.asked import Asked, Invalid
from tests.support.simulated.meters import Bucket, PromptCache, tokens_of
from tests.support.simulated.streams import anthropic_events, event, openai_events

KEY = "sk-simulated-0123456789"
MODELS = {"openai": "gpt-4o-mini", "anthropic": "claude-sonnet-4-5"}
DIALECTS = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic"}


class Simulator:
    def __init__(self, latency=0.0, tls=None):
        self.latency = latency  # half before the first token, half before the last
        self.one_at_a_time = False
        self.pages = {}
        self.headers = {}  # added to every stream
        self.requests = []
        self.crashes = []
        self.connections = set()
        self.active = self.peak = 0
        self._tls = tls
        self._model = default_model
        self._cache = PromptCache()
        self._turn = asyncio.Lock()
        self.limit()

    def play(self, *script):
        if callable(script[0]):
            self._model = script[0]
        else:
            answers = list(script)
            self._model = lambda asked: answers.pop(0) if len(answers) > 1 else answers[0]
        return script[0]

    def limit(self, rpm=None, tpm=None, headers=True, burst_seconds=1):
        """Requests are limited to `burst_seconds` of their rate at once, and tokens to a minute's."""
        limits = (("requests", rpm, burst_seconds), ("tokens", tpm, 60))
        self._buckets = [Bucket(*limit) for limit in limits if limit[1]]
        self._limit_headers = headers

    @property
    def served(self):
        return [asked for asked in self.requests if asked.status == 200]

    @property
    def throttled(self):
        return [asked for asked in self.requests if asked.status == 429]

    @property
    def env(self):
        return {
            "HYDRA_MODEL": f"openai/{MODELS['openai']}",
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
        }

    def endpoint(self, dialect="openai", **changes):
        base_url = self.env[f"{dialect.upper()}_BASE_URL"]
        usual = {"provider": dialect, "model": MODELS[dialect], "base_url": base_url, "api_key": KEY}
        return Endpoint(dialect=dialect, **usual | changes)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="simulator", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        from aiohttp import web

        app = web.Application(client_max_size=2**28)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096, ssl_context=self._tls).start()
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _stop(self):
        await self._runner.cleanup()
        for task in (others := asyncio.all_tasks() - {asyncio.current_task()}):
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _handle(self, request):
        from aiohttp import web

        if request.path not in DIALECTS:
            page = self.pages.get(request.path)
            return web.json_response(page() if callable(page) else page or {}, status=404 if page is None else 200)
        asked = Asked(DIALECTS[request.path], await request.json(), request.headers.copy())
        self.requests.append(asked)
        self.connections.add(request.transport.get_extra_info("peername"))
        entries = self._count_input(asked)
        answer, headers = self._admit(asked)
        if answer is None:
            self.active += 1
            self.peak = max(self.peak, self.active)
            try:
                async with self._turn if self.one_at_a_time else nullcontext():
                    answer = await self._ask_model(asked)
                    if not isinstance(answer, Failure):
                        response = web.StreamResponse(headers=headers | self.headers)
                        with suppress(ConnectionError):
                            await self._stream(request, response, self._chunks(answer, asked), entries)
                        return response
            finally:
                self.active -= 1
        asked.status = answer.status
        text = answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
        return web.json_response(text=text, status=answer.status, headers=headers | answer.headers)

    def _count_input(self, asked):
        if asked.dialect == "anthropic":
            total, read, written, entries = self._cache.look_up(asked.body)
        else:
            total, read, written, entries = tokens_of([asked.body["messages"], asked.body.get("tools")]), 0, 0, set()
        asked.usage = {"input": total, "cached": read, "cache_write": written, "output": 0}
        return entries

    def _admit(self, asked):
        """The refusal, if any, and the rate-limit headers."""
        try:
            asked.validate()
        except Invalid as error:
            return fail(400, f"Invalid request: {error}", code="invalid_request_error"), {}
        tokens = asked.usage["input"] - asked.usage["cached"]
        if asked.dialect == "openai":
            tokens += asked.body.get("max_tokens") or asked.body.get("max_completion_tokens", 0)
        needs = {bucket: 1 if bucket.kind == "requests" else tokens for bucket in self._buckets}
        wait = max((bucket.wait_for(amount) for bucket, amount in needs.items()), default=0)
        headers = {"retry-after": str(math.ceil(wait))} if wait else {}
        for bucket, amount in needs.items():
            bucket.level -= 0 if wait else amount
            headers |= bucket.headers(asked.dialect)
        too_large = any(amount > bucket.size for bucket, amount in needs.items())
        message = f"Request too large for {asked.model} on tokens per min" if too_large else "Rate limit reached"
        return fail(429, message, code="rate_limit_exceeded") if wait else None, headers if self._limit_headers else {}

    async def _ask_model(self, asked):
        try:
            answer = self._model(asked)
            answer = await answer if inspect.isawaitable(answer) else answer
        except Exception as error:
            self.crashes.append(error)
            return fail(400, f"The simulated model raised {error!r}")
        if isinstance(answer, list | tuple):
            return joined(answer)
        return say(answer) if isinstance(answer, str) else answer or default_model(asked)

    def _chunks(self, answer, asked):
        asked.status = 200
        if not isinstance(answer, Answer):
            return answer
        written = answer.text + "".join(name + arguments for name, arguments in answer.calls)
        asked.usage["input"] = answer.input_tokens or asked.usage["input"]
        asked.usage["output"] = answer.output_tokens or tokens_of(written) or 1
        events = [event(e) for e in (openai_events if asked.dialect == "openai" else anthropic_events)(answer, asked)]
        if not self.latency:
            return Raw((b"".join(events),))
        return Raw((self.latency / 2, b"".join(events[:3]), self.latency / 2, b"".join(events[3:])))

    async def _stream(self, request, response, answer, entries):
        response.content_type = answer.content_type
        for chunk in answer.chunks:
            if isinstance(chunk, int | float):
                await asyncio.sleep(chunk)
                continue
            self._cache.entries |= entries
            await response.prepare(request)
            await response.write(chunk if isinstance(chunk, bytes) else event(chunk))
        if answer.drop and request.transport:
            request.transport.close()
