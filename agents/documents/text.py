"""The text of a file, addressed by line."""

import re
import sys
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from agents.steps import Value

LONGEST_LINE = 2000

_PIECE = re.compile(rf".{{0,{LONGEST_LINE - 1}}}\n|.{{{LONGEST_LINE // 2},{LONGEST_LINE - 1}}} |.{{1,{LONGEST_LINE}}}")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def superscript_mark(text: str) -> str:
    """What goes before one that would change a number: 10^6 is not 106, nor is 500 with a footnote 5001."""
    return "^" if re.match(r"[-−]?\d", text) else ""


class Page(Value, frozen=True):
    text: str
    label: str = ""  # the marker shown above it, such as "Page 3"
    number: int | None = None
    unread: bool = False  # it shows something, but no text could be had from it


class Text:
    """Lines count from 1. One longer than LONGEST_LINE counts as several, so that every part has an address."""

    def __init__(self, *pages: Page, from_markup: bool = False) -> None:
        self.from_markup = from_markup
        self.blank_pages = tuple(page.number for page in pages if page.unread and page.number)
        self._pages: list[tuple[int, int, int | None]] = []  # where each one's own text starts and ends; its number
        parts: list[str] = []
        size = 0
        for page in pages:
            text = unix_lines(page.text)
            marker = ""
            if page.label:
                marker = f"[{page.label}{': its text could not be read' if page.unread else ''}]\n"
                text = text.rstrip() + "\n" if text.strip() else ""
            parts += (marker, text)
            size += len(marker) + len(text)
            self._pages.append((size - len(text), size, page.number))
        self.body = "".join(parts)

    @cached_property
    def _bounds(self) -> "array[int]":
        """Line n is body[_bounds[n - 1]:_bounds[n]]."""
        return array("I", chain([0], map(re.Match.end, _PIECE.finditer(self.body))))

    @property
    def total_lines(self) -> int:
        return len(self._bounds) - 1

    @property
    def memory(self) -> int:
        """Roughly, in bytes."""
        return sys.getsizeof(self.body) + 4 * self.total_lines + 1000

    def extent_of(self, first: int, last: int) -> tuple[int, int]:
        return self._bounds[first - 1], self._bounds[last]

    def line_at(self, position: int) -> int:
        return bisect_right(self._bounds, position)

    def last_line_within(self, first: int, chars: int) -> int:
        """How far `chars` characters reach from the line `first`: always at least that line."""
        return max(first, self.line_at(self._bounds[first - 1] + chars) - 1)

    def spans(self, chars: int) -> list[tuple[int, int]]:
        spans, last = [], 0
        while last < self.total_lines:
            first, last = last + 1, self.last_line_within(last + 1, chars)
            spans.append((first, last))
        return spans

    def verbatim(self, start: int, end: int) -> Iterator[tuple[int, int, int, int | None]]:
        """The parts of body[start:end] that are not markers: start, end, line as an editor counts it, and page."""
        for index in range(bisect_right(self._pages, start, key=lambda page: page[1]), len(self._pages)):
            page_start, page_end, number = self._pages[index]
            if page_start >= end:
                return
            left, right = max(start, page_start), min(end, page_end)
            if left < right:
                yield left, right, self.line_at(left) - bisect_right(self._folds, left), number

    @cached_property
    def _folds(self) -> list[int]:
        """Where a line begins in the middle of a very long one."""
        body = self.body
        return [bound for bound in self._bounds[1:-1] if body[bound - 1] != "\n"]

    def is_folded_before(self, position: int) -> bool:
        return bool(self._folds) and self._folds[0] <= position

    def index(self) -> "Text":
        """Find the lines now, so that whoever gets this text need not."""
        _ = self._folds
        return self
