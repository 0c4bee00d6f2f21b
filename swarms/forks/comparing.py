"""Two branches' rows, side by side."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast
from msgspec.json import decode

from swarms.findings.text import as_text
from swarms.models import Result, Swarm
from swarms.tables.sql import JsonAt

Cells = dict[str, tuple[Any, type]]  # with each value's type, since Python holds True equal to 1
Pair = tuple[int | None, int | None]  # a target's position on each side, or None where that side lacks it
Change = tuple[str, str, str]  # a column, and its text on each side

_STORED_AS = {"choice": "text", "date": "text", "integer": "number"}


class Comparison:
    """Rows are paired by target. The database compares those that have the same place on both sides, as nearly all do.

    Summaries count only where there are no fields to compare.
    """

    def __init__(self, left: Swarm | None, right: Swarm | None) -> None:
        self.left, self.right = (Result.objects.filter(swarm=swarm) for swarm in (left, right))
        self.by_summary = not (left and left.fields and right and right.fields)
        self.differing: list[Pair] = []
        in_place = 0
        if left and right:
            in_place, positions = self._compare_in_place(left, right)
            self.differing = list(zip(positions, positions, strict=True))
        self.alike = in_place - len(self.differing)
        if any(swarm and swarm.size > in_place for swarm in (left, right)):
            self._compare_moved()

    def changes(self, pairs: Sequence[Pair]) -> list[tuple[str, list[Change]]]:
        """Each pair's target, and the cells in which it differs."""
        ours = self._at(self.left, [here for here, _ in pairs])
        theirs = self._at(self.right, [there for _, there in pairs])
        rows = []
        for here, there in pairs:
            (target, left), (twin, right) = ours.get(here, ("", {})), theirs.get(there, ("", {}))
            names = [name for name in left | right if left.get(name) != right.get(name)]
            rows.append((target or twin, [(name, _text(left, name), _text(right, name)) for name in names]))
        return rows

    def _compare_in_place(self, left: Swarm, right: Swarm) -> tuple[int, list[int]]:
        """How many targets have the same position on both sides, and the positions of those that differ."""
        on_sqlite = connection.vendor == "sqlite"
        tests, parameters = ["FALSE"], []
        kinds: defaultdict[str, set[str]] = defaultdict(set)
        for field in (*left.fields, *right.fields):
            kinds[field.name].add(_STORED_AS.get(field.type, field.type))
        for name in kinds:
            (ours, keys), (theirs, _) = (JsonAt("fields", (name,)).around(f"{side}.fields") for side in "ab")
            if len(kinds[name]) > 1:  # values of two types differ, though each database holds some of them equal
                tests.append(f"{ours} IS NOT NULL OR {theirs} IS NOT NULL")
            else:
                tests.append(f"{ours} {'IS NOT' if on_sqlite else 'IS DISTINCT FROM'} {theirs}")
            parameters += keys * 2
        summaries = "a.summary <> b.summary OR" if self.by_summary else ""
        differs = f"a.status <> b.status OR {summaries} a.fields <> b.fields AND ({' OR '.join(tests)})"
        table, gather = Result._meta.db_table, "json_group_array" if on_sqlite else "json_agg"
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT count(*), CAST({gather}(a.position) FILTER (WHERE {differs}) AS text) "
                f"FROM {table} a JOIN {table} b ON b.position = a.position AND b.target = a.target "
                "WHERE a.swarm_id = %s AND b.swarm_id = %s",
                [*parameters, left.pk, right.pk],
            )
            count, positions = cursor.fetchone()
        return count, sorted(decode(positions or "[]"))

    def _compare_moved(self) -> None:
        """A target's duplicates are paired in their order."""
        unpaired: defaultdict[str, deque[tuple[int, Cells]]] = defaultdict(deque)
        for there, target, cells in self._read(_moved(self.right, self.left)):
            unpaired[target].append((there, cells))
        for here, target, cells in self._read(_moved(self.left, self.right)):
            twin = unpaired[target].popleft() if unpaired[target] else (None, None)
            if cells == twin[1]:
                self.alike += 1
            else:
                self.differing.append((here, twin[0]))
        self.differing.sort(key=lambda pair: pair[0] or 0)
        self.differing += [(None, there) for twins in unpaired.values() for there, _ in twins]

    def _at(self, rows: QuerySet[Result], positions: list[int | None]) -> dict[int | None, tuple[str, Cells]]:
        chosen = rows.filter(position__in=[position for position in positions if position is not None])
        return {position: (target, cells) for position, target, cells in self._read(chosen)}

    def _read(self, rows: QuerySet[Result]) -> Iterator[tuple[int, str, Cells]]:
        columns = ("position", "target", "status", "summary", Cast("fields", TextField()))
        for position, target, status, summary, fields in rows.values_list(*columns):
            cells = {"(status)": status, "(summary)": summary if self.by_summary else ""} | decode(fields)
            filled = {name: (value, type(value)) for name, value in cells.items() if value not in (None, "")}
            yield position, target, filled


def _text(cells: Cells, name: str) -> str:
    return as_text(cells[name][0]) if name in cells else ""


def _moved(rows: QuerySet[Result], others: QuerySet[Result]) -> QuerySet[Result]:
    return rows.exclude(Exists(others.filter(position=OuterRef("position"), target=OuterRef("target"))))
