"""Two branches' rows, side by side."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from swarms.models import Swarm

Cells = dict[str, Any]
Key = tuple[str, int]  # a target, and which of its duplicates


@dataclass(frozen=True)
class Difference:
    target: str
    left: Cells | None  # None where that branch has no such row
    right: Cells | None

    @property
    def changes(self) -> list[tuple[str, Any, Any]]:
        left, right = self.left or {}, self.right or {}
        return [(name, left.get(name), right.get(name)) for name in left | right if left.get(name) != right.get(name)]


def compare(left: Swarm | None, right: Swarm | None) -> tuple[list[Difference], int]:
    """The rows that differ, and how many are alike. Summaries count only where there are no fields to compare."""
    by_summary = not (left and left.fields and right and right.fields)
    ours, theirs = _rows(left, by_summary), _rows(right, by_summary)
    keys = ours | theirs
    differing = [Difference(key[0], ours.get(key), theirs.get(key)) for key in keys if ours.get(key) != theirs.get(key)]
    return differing, len(keys) - len(differing)


def _rows(swarm: Swarm | None, by_summary: bool) -> dict[Key, Cells]:
    rows: dict[Key, Cells] = {}
    seen: Counter[str] = Counter()
    for target, status, summary, fields in (
        swarm.results.values_list("target", "status", "summary", "fields") if swarm else ()
    ):
        seen[target] += 1
        filled = {name: value for name, value in fields.items() if value is not None}
        rows[target, seen[target]] = {"(status)": status, **({"(summary)": summary} if by_summary else {}), **filled}
    return rows
