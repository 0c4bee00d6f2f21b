"""Anthropic's cache entry can be read only once a response has begun, so one sibling goes ahead of the rest."""

import asyncio
from collections.abc import Hashable
from math import inf

from agents.llm.request import Prefix, Request
from agents.llm.tokens import estimate_tokens

SMALLEST_CACHED = 400  # tokens; the least that any model caches is 512, and this is an estimate
LIFETIME_SECONDS = 270  # an entry lasts five minutes from its last use


class CacheEntry:
    def __init__(self, tokens: int) -> None:
        self.tokens = tokens
        self.expires = -inf
        self._writing: asyncio.Event | None = None

    async def wait_or_lead(self) -> bool:
        """Returns once the entry is readable, or with True if the caller is to write it and then `step_down`."""
        while self._writing:
            await self._writing.wait()
        if asyncio.get_running_loop().time() < self.expires:
            return False
        self._writing = asyncio.Event()
        return True

    def is_wanted(self, now: float) -> bool:
        return self._writing is not None or now < self.expires

    def used(self, now: float) -> None:
        self.expires = now + LIFETIME_SECONDS

    def step_down(self) -> None:
        if self._writing:
            self._writing.set()
            self._writing = None


class PromptCache:
    """What one model is believed to have cached."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, CacheEntry] = {}

    def entry_for(self, prefix: Prefix, now: float) -> CacheEntry | None:
        if not prefix.shared:
            return None
        key = prefix.system, *(tool.description for tool in prefix.tools)  # by value: each shard has its own Prefix
        if key not in self._entries:
            tokens = estimate_tokens(Request(prefix, ()))
            if tokens < SMALLEST_CACHED:
                return None
            self._entries = {key: entry for key, entry in self._entries.items() if entry.is_wanted(now)}
            self._entries[key] = CacheEntry(tokens)
        return self._entries[key]
