"""A loop whose clock jumps over every sleep, and a provider that lives on it: minutes of limits in milliseconds."""

import asyncio
import math
import random
import selectors
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field

from agents.llm.errors import Fault, ModelError
from agents.llm.request import Endpoint, Prefix, Request
from agents.steps import Reply, Usage, UserMessage

ENDPOINT = Endpoint("acme", "large", "openai", "http://127.0.0.1")
PREFIX = Prefix("Be brief.")


class JumpingSelector(selectors.DefaultSelector):
    now = 1000.0

    def select(self, timeout=None):
        assert timeout is not None, "Every task is waiting, and nothing will wake them"
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.clock = JumpingSelector()
        super().__init__(self.clock)

    def time(self):
        return self.clock.now


def now():
    return asyncio.get_running_loop().time()


def ask(text="Hello", prefix=PREFIX, max_output_tokens=100):
    return Request(prefix, (UserMessage(text),), max_output_tokens)


@dataclass
class Allowance:
    per_minute: float
    capacity: float
    spent: float = 0
    at: float = 0

    def left(self):
        self.spent, self.at = max(0, self.spent - (now() - self.at) * self.per_minute / 60), now()
        return self.capacity - self.spent


@dataclass
class VirtualProvider:
    """Takes the client's place in a Gateway."""

    latency: float = 0.2
    rpm: float = 0
    tpm: float = 0
    burst: float = 1  # seconds of `rpm` that may be spent at once
    headers: bool = True
    overstates: bool = False  # its headers claim that the whole minute may be spent at once
    retry_after: object = math.ceil  # gives it from the exact wait; None for no such header
    parallel: int = 0
    thinking: object = None  # gives the seconds before a first token
    fault: object = None  # gives the ModelError, if any, for a request
    sent: list = field(default_factory=list)  # (time, request)
    refused: int = 0
    active: int = 0
    peak: int = 0

    def __post_init__(self):
        self.serving = asyncio.Semaphore(self.parallel) if self.parallel else nullcontext()
        self.allowances = {}
        if self.rpm:
            self.allowances["requests"] = Allowance(self.rpm, max(1, self.rpm / 60 * self.burst))
        if self.tpm:
            self.allowances["tokens"] = Allowance(self.tpm, self.tpm)

    async def attempt(self, endpoint, request, observer, live):
        self.sent.append((now(), request))
        self.active += 1
        self.peak = max(self.peak, self.active)
        try:
            await asyncio.sleep(random.uniform(0.001, 0.004))
            if error := self.fault and self.fault(request):
                live.append("half a ")
                raise error
            tokens = sum(len(message.text) for message in request.messages) // 4
            headers, wait = self.charge({"requests": 1, "tokens": tokens + request.max_output_tokens})
            if wait:
                self.refused += 1
                await asyncio.sleep(0.002)
                observer.on_headers(429, headers)
                raise ModelError(Fault.THROTTLED, "Slow down.", self.retry_after and self.retry_after(wait))
            async with self.serving:
                await asyncio.sleep(self.thinking() if self.thinking else self.latency / 10)
                observer.on_headers(200, headers)
                observer.on_first_token()
                await asyncio.sleep(self.latency * 0.9)
            live.append("reply")
            return Reply("reply", usage=Usage(input_tokens=tokens, output_tokens=request.max_output_tokens))
        finally:
            self.active -= 1

    def charge(self, costs):
        waits = [(costs[name] - each.left()) * 60 / each.per_minute for name, each in self.allowances.items()]
        wait, headers = max([0, *waits]), {}
        for name, each in self.allowances.items():
            each.spent += 0 if wait > 1e-9 else costs[name]
            remaining = each.per_minute - each.spent if self.overstates else each.left()
            headers |= {f"x-ratelimit-limit-{name}": str(each.per_minute)}
            headers |= {f"x-ratelimit-remaining-{name}": str(int(remaining))}
        return headers if self.headers else {}, wait if wait > 1e-9 else 0

    async def aclose(self):
        pass


def simulate(scenario, provider, **options):
    """Runs `await scenario(gateway)` in virtual time, and returns what it returns."""
    from agents.llm.gateway import Gateway

    async def main():
        gateway = Gateway(**options)
        await gateway.client.aclose()
        gateway.client = provider
        try:
            async with asyncio.timeout(10_000):
                return await scenario(gateway)
        finally:
            await gateway.aclose()

    random.seed(0)
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(main())


async def swarm(gateway, agents, calls=3, endpoint=ENDPOINT, request=None, flow="swarm"):
    """Keeps a few more agents alive than the lane has slots, as the engine does. Returns the seconds taken."""

    async def agent():
        for _ in range(calls):
            await gateway.complete(endpoint, request or ask(), "heavy", flow, [])

    began, alive = now(), set()
    while agents or alive:
        while agents and len(alive) < 1.25 * gateway.heavy_slots(endpoint):
            alive.add(asyncio.create_task(agent()))
            agents -= 1
        ended, alive = await asyncio.wait(alive, timeout=0.05, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*ended)
    return now() - began


@asynccontextmanager
async def flood(gateway, calls, endpoint=ENDPOINT, lane="heavy"):
    """Makes that many calls at once, and cancels what is left of them on the way out."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(gateway.complete(endpoint, ask(), lane, "flood", [])) for _ in range(calls)]
        yield
        for task in tasks:
            task.cancel()
