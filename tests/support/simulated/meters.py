"""The provider's book-keeping: rate limits and the prompt cache."""

import hashlib
import json
import math
import time
from datetime import UTC, datetime, timedelta

SHORTEST_CACHED = 1024  # tokens
LOOK_BACK = 20  # blocks before a breakpoint at which an entry is still found


def tokens_of(value):
    return math.ceil(len(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)) / 4)


class Bucket:
    def __init__(self, kind, per_minute, burst_seconds):
        self.kind, self.per_minute, self.rate = kind, per_minute, per_minute / 60
        self.size = self.level = max(1, self.rate * burst_seconds)
        self.filled = time.monotonic()

    def wait_for(self, amount):
        now = time.monotonic()
        self.level, self.filled = min(self.size, self.level + (now - self.filled) * self.rate), now
        return max(0, amount - self.level) / self.rate

    def headers(self, dialect):
        full_in = (self.size - self.level) / self.rate
        values = {"limit": self.per_minute, "remaining": int(self.level), "reset": f"{math.ceil(full_in * 1000)}ms"}
        if dialect == "openai":
            return {f"x-ratelimit-{name}-{self.kind}": str(value) for name, value in values.items()}
        values["reset"] = (datetime.now(UTC) + timedelta(seconds=full_in)).isoformat().replace("+00:00", "Z")
        return {f"anthropic-ratelimit-{self.kind}-{name}": str(value) for name, value in values.items()}


class PromptCache:
    """Anthropic's rules: exact prefixes of tools, system and messages, up to a block with `cache_control`."""

    def __init__(self):
        self.entries = set()

    def look_up(self, body):
        """Tokens in all, read and written, and the entries that become readable once the response begins."""
        blocks = [*body.get("tools", ()), *_blocks(body.get("system", []))]
        blocks += [block for message in body["messages"] for block in _blocks(message["content"])]
        digest, total, prefixes, marks = hashlib.sha256(body["model"].encode()), 0, [], []
        for index, block in enumerate(blocks):
            text = json.dumps({name: value for name, value in block.items() if name != "cache_control"})
            digest.update(text.encode())
            total += tokens_of(text)
            prefixes.append((digest.digest(), total))
            if "cache_control" in block and total >= SHORTEST_CACHED:
                marks.append(index)
        reachable = [prefix for mark in marks for prefix in prefixes[max(0, mark - LOOK_BACK) : mark + 1]]
        read = max((size for key, size in reachable if key in self.entries), default=0)
        written = prefixes[marks[-1]][1] - read if marks else 0
        return total, read, written, {prefixes[mark][0] for mark in marks}


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
