"""Checking quotes against the source content that one agent was shown."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from math import inf

from agents.steps import Passage, Step, ToolMessage
from swarms.findings.quotes import Haystack
from swarms.findings.text import clip, storable
from swarms.findings.values import Evidence

CONTEXT = 200  # characters kept on each side of a quote
MAX_EXCERPT = 4_000
FIRST_WORD, LAST_WORD = re.compile(r"\A\S{0,30}\s+"), re.compile(r"\s+\S{0,30}\Z")  # which a cut may have broken

Piece = tuple[Passage, str]


class Stretch:
    """Passages that follow one another in their source, so that a quote may run across them."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.passages = [passage for passage, _ in pieces]
        self.starts = list(accumulate((len(text) for _, text in pieces), initial=0))
        self.haystack = Haystack("".join(text for _, text in pieces))

    def evidence(self, quote: str) -> Evidence | None:
        if not (found := self.haystack.find(quote)):
            return None
        (start, end), text = found, self.haystack.text
        index = bisect_right(self.starts, start) - 1
        passage = self.passages[index]
        line = passage.line and passage.line + text.count("\n", self.starts[index], start)
        before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
        if start > CONTEXT:
            before = "…" + FIRST_WORD.sub("", before)
        if end + CONTEXT < len(text):
            after = LAST_WORD.sub("", after) + "…"
        excerpt = storable(before.lstrip()), clip(text[start:end], MAX_EXCERPT), storable(after.rstrip())
        return Evidence(quote, True, storable(passage.source), passage.page, line, excerpt)


class Sources:
    def __init__(self, history: Sequence[Step]) -> None:
        self.history = history

    def check(self, quote: str) -> Evidence:
        return next(filter(None, (stretch.evidence(quote) for stretch in self._stretches)), Evidence(quote))

    @cached_property
    def _stretches(self) -> list[Stretch]:
        shown = [step for step in self.history if isinstance(step, ToolMessage) and not step.is_error]
        chains: list[list[Piece]] = []
        awaiting: dict[tuple[str, int], list[Piece]] = {}  # each chain of reads, by the line that would continue it
        for message in sorted(shown, key=lambda message: message.extent.first_line if message.extent else inf):
            pieces = [(passage, message.text[passage.start : passage.end]) for passage in message.passages]
            if extent := message.extent:
                chain = awaiting.pop((extent.source, extent.first_line), [])
                if not chain:
                    chains.append(chain)
                chain += pieces
                awaiting[extent.source, extent.last_line + 1] = chain
            else:  # search hits, say, which stand apart in their source
                chains += ([piece] for piece in pieces)
        return [Stretch(chain) for chain in chains]
