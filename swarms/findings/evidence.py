"""Checking quotes against the source content that one agent was shown."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from agents.steps import Passage, Step, ToolMessage
from swarms.findings.quotes import Haystack
from swarms.findings.text import clip, scrub
from swarms.findings.values import Evidence

CONTEXT = 200  # characters kept on each side of a quote
MAX_EXCERPT = 4_000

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
        excerpt = scrub(before.lstrip()), clip(text[start:end], MAX_EXCERPT), scrub(after.rstrip())
        return Evidence(quote, True, scrub(passage.source), passage.page, line, excerpt)


class Sources:
    def __init__(self, history: Sequence[Step]) -> None:
        self.history = history

    def check(self, quote: str) -> Evidence:
        return next(filter(None, (stretch.evidence(quote) for stretch in self._stretches)), Evidence(quote))

    @cached_property
    def _stretches(self) -> list[Stretch]:
        whole_lines: list[Piece] = []
        fragments: list[list[Piece]] = []  # such as search hits, which may be cut short
        for step in self.history:
            if isinstance(step, ToolMessage) and not step.is_error:
                for passage in step.passages:
                    text = step.text[passage.start : passage.end]
                    if step.extent and passage.line:
                        whole_lines.append((passage, text if text.endswith("\n") else text + "\n"))
                    else:
                        fragments.append([(passage, text)])
        return [Stretch(pieces) for pieces in _chains(whole_lines) + fragments]


def _chains(pieces: list[Piece]) -> list[list[Piece]]:
    chains: list[list[Piece]] = []
    awaiting: dict[tuple[str, int], list[Piece]] = {}  # each chain, by the line that would continue it
    for passage, text in sorted(pieces, key=lambda piece: piece[0].line or 0):
        line = passage.line or 0
        chain = awaiting.pop((passage.source, line), [])
        if not chain:
            chains.append(chain)
        chain.append((passage, text))
        awaiting[passage.source, line + text.count("\n")] = chain
    return chains
