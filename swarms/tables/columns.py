"""The columns by which a swarm's results, or its leads, can be filtered, sorted and grouped."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from django.db import models
from django.db.models import F, Value
from django.db.models.functions import NullIf

from agents.errors import Refusal
from swarms.findings.text import clip, quoted
from swarms.findings.values import Field
from swarms.models import Result
from swarms.tables.sql import Folded, JsonAt, Length

FIELD_PREFIX = "fields."  # reaches a field that has the name of a built-in column
_KINDS: dict[str, type] = {"number": models.FloatField, "integer": models.FloatField, "boolean": models.BooleanField}


class Column(NamedTuple):
    key: str  # what filters and sorts call it
    field: Field
    value: Any  # an expression, which is NULL where the cell is empty
    via: str | None = None  # for a result field only: what leads to the result's columns

    @property
    def ordering(self) -> Any:
        if self.field.type == "list":
            return Length(self.value)
        return self.value if self.field.type in _KINDS else Folded(self.value)


class Columns:
    def __init__(self, fields: Sequence[Field], leads: bool = False) -> None:
        via = "result__" if leads else ""

        def text(name: str) -> Column:
            return Column(name, Field(name), NullIf(via + name, Value(""), output_field=models.TextField()))

        built_in = [
            Column("row", Field("row", "integer"), F(via + "position") + 1),
            Column("status", Field("status", "choice", tuple(Result.Status.values)), F(via + "status")),
            *map(text, ("target", "summary", "error", "cause")),
            Column("coverage", Field("coverage", "number"), F(via + "coverage")),
            Column("unsupported", Field("unsupported", "integer"), F(via + "unsupported")),
            Column("confidence", Field("confidence", "number"), F("confidence" if leads else "top_confidence")),
        ]
        if leads:
            built_in.append(Column("claim", Field("claim"), F("claim")))
            built_in.append(Column("verified", Field("verified", "boolean"), F("verified")))
        self.by_key = {column.key: column for column in built_in}
        self.fields = []
        for field in fields:
            shadowed = field.name.casefold() in self.by_key or field.name.casefold().startswith((FIELD_PREFIX, "-"))
            value = JsonAt(via + "fields", (field.name,), _KINDS.get(field.type, models.TextField))
            self.fields.append(Column(FIELD_PREFIX * shadowed + field.name, field, value, via))
        self.by_key |= {column.key.casefold(): column for column in self.fields}
        self.by_key |= {FIELD_PREFIX + column.field.name.casefold(): column for column in self.fields}

    def __getitem__(self, name: str) -> Column:
        if column := self.by_key.get(name.strip().casefold()):
            return column
        keys = list(dict.fromkeys(column.key for column in self.by_key.values()))
        hint = "".join(f" Did you mean {key}?" for key in get_close_matches(name[:100], keys, 1))
        raise Refusal(f"There is no column {quoted(name)}.{hint} Columns: {clip(', '.join(keys), 600)}.")
