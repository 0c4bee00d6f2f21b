"""Going through many results quickly, in bounded memory."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from msgspec.json import decode

from agents.errors import Refusal
from swarms.findings.values import Finding
from swarms.models import Result, Swarm
from swarms.models.swarm import finding_from

BATCH = 500


class Record(NamedTuple):
    position: int
    target: str
    size: int
    cells: dict[str, str]
    finding: Finding


class Selection:
    """Results that can be gone through again and again, a batch at a time, holding no cursor open meanwhile."""

    def __init__(self, swarm: Swarm, rows: QuerySet[Result]) -> None:
        self.swarm, self.rows = swarm, rows

    def __iter__(self) -> Iterator[Record]:
        keys = list(self.rows.values_list("pk", flat=True))
        for start in range(0, len(keys), BATCH):
            yield from _records(keys[start : start + BATCH])

    def with_leads(self) -> "Selection":
        return Selection(self.swarm, self.rows.filter(top_confidence__isnull=False))

    def input_names(self) -> list[str]:
        """The columns of the input rows, which may differ from row to row."""
        rows = self.rows.exclude(cells=[]).order_by("position").values_list(_as_text("cells"), flat=True)
        return list(dict.fromkeys(name for cells in rows.iterator() for name, _ in decode(cells)))


def _records(keys: list[int]) -> Iterator[Record]:
    columns = ("position", "target", "size", "status", "summary", "error", "cause", "coverage")
    documents = map(_as_text, ("cells", "fields", "details"))
    rows = {
        row[0]: row for row in Result.objects.filter(pk__in=keys).order_by().values_list("pk", *columns, *documents)
    }
    if len(rows) < len(keys):  # or a download would end early, and look whole
        raise Refusal("The mission was deleted while its results were being read.")
    for key in keys:
        _, position, target, size, status, summary, error, cause, coverage, cells, fields, details = rows[key]
        finding = finding_from(status, summary, decode(fields), error, cause, coverage, decode(details))
        yield Record(position, target, size, dict(decode(cells)), finding)


def _as_text(column: str) -> Cast:
    """For msgspec, which reads JSON several times as fast as Django does."""
    return Cast(column, TextField())
