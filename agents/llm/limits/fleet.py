"""The heartbeat through Redis by which workers share their gates. No call ever waits on a Redis that is down."""

import asyncio
import logging
import secrets
from contextlib import suppress
from operator import attrgetter
from typing import Any

from msgspec import DecodeError, json
from msgspec.structs import replace
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from agents.llm.limits.gate import Gate
from agents.llm.limits.shares import NOTHING, Report, Share

log = logging.getLogger(__name__)

BEAT_SECONDS, SHORTEST_BEAT = 0.1, 0.005
TIMEOUT_SECONDS, FAREWELL_SECONDS = 1, 0.2
LEASE_SECONDS = 3  # a worker that is silent for this long has lost its share
LINGER_SECONDS = 30  # with no calls, before a worker stops reporting on a model

# Stores this worker's report, stamped by Redis's clock so that the workers' own need not agree, and returns them all.
EXCHANGE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local lease, reports = tonumber(ARGV[3]), {}
redis.call('HSET', KEYS[1], ARGV[1], cmsgpack.pack(now, ARGV[2]))
redis.call('PEXPIRE', KEYS[1], lease)
local fields = redis.call('HGETALL', KEYS[1])
for i = 1, #fields, 2 do
    local stamp, report = cmsgpack.unpack(fields[i + 1])
    if now - stamp > lease then
        redis.call('HDEL', KEYS[1], fields[i])
    elseif fields[i] ~= ARGV[1] then
        table.insert(reports, {fields[i], now - stamp, report})
    end
end
return {now, reports}
"""


class Fleet:
    def __init__(self, redis_url: str) -> None:
        self._redis = Redis.from_url(redis_url, retry=Retry(NoBackoff(), 1), decode_responses=True)
        self._exchange = self._redis.register_script(EXCHANGE)
        self._worker = secrets.token_hex(8)
        self._clock = asyncio.get_running_loop().time
        self._heartbeats: dict[Share, asyncio.Task[None]] = {}
        self._is_down = self._is_closed = False

    def join(self, gate: Gate) -> None:
        share, wake = Share(gate, self._worker, self._clock()), asyncio.Event()
        gate.on_wait = lambda: wake.set() if share.is_short() else None
        self._heartbeats[share] = asyncio.create_task(self._keep_beating(share, wake))

    async def aclose(self) -> None:
        self._is_closed = True  # redis-py can swallow a cancellation
        for heartbeat in self._heartbeats.values():
            heartbeat.cancel()
        await asyncio.gather(*self._heartbeats.values(), return_exceptions=True)
        with suppress(RedisError, OSError):
            async with asyncio.timeout(FAREWELL_SECONDS):
                for share in filter(attrgetter("is_member"), self._heartbeats):
                    await self._send(share, replace(share.report(self._clock()), wants=NOTHING, claims=NOTHING))
        await self._redis.aclose()

    async def _keep_beating(self, share: Share, wake: asyncio.Event) -> None:
        gate = share.gate
        while not self._is_closed:
            if self._clock() - gate.active_at > LINGER_SECONDS and not (gate.heavy.demand or gate.fast.demand):
                share.withdraw(self._clock())
                wake.clear()
                await wake.wait()
            wake.clear()
            began = self._clock()
            if await self._beat(share):
                wake.set()
            await asyncio.sleep(BEAT_SECONDS if self._is_down else SHORTEST_BEAT)
            with suppress(TimeoutError):
                async with asyncio.timeout(BEAT_SECONDS):
                    await wake.wait()
            if self._clock() - began > LEASE_SECONDS:  # this process was frozen, and others have its share
                share.withdraw(self._clock())

    async def _send(self, share: Share, report: Report) -> Any:
        key = f"hydra:limits:{share.gate.name}"
        return await self._exchange([key], [self._worker, json.encode(report), LEASE_SECONDS * 1000])

    async def _beat(self, share: Share) -> bool:
        report = share.report(self._clock())
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                fleet_ms, others = await self._send(share, report)
            heard = [(worker, age_ms / 1000, json.decode(text, type=Report)) for worker, age_ms, text in others]
        except (RedisError, OSError, DecodeError) as error:
            if not self._is_down:
                log.warning("Cannot share limits through Redis (%r); this worker keeps to an equal part.", error)
            self._is_down = True
            share.go_alone(self._clock())
            return False
        self._is_down, now = False, self._clock()
        for worker, age, theirs in heard:
            share.hear(worker, theirs, now - age, now)
        # Peers are forgotten by age, not by absence, so that an emptied Redis does not look like an empty fleet.
        share.peers = {worker: last for worker, last in share.peers.items() if now - last[0] < LEASE_SECONDS}
        return share.settle(report, fleet_ms / 1000, now)
