"""Selecting a swarm's rows. Pages, the API, exports and tools all ask through here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any, TypeVar

import msgspec
from django.db.models import Count, Model, Q, QuerySet

from agents.errors import Refusal
from agents.steps import Value
from swarms.findings.text import as_text, scrub
from swarms.models import LeadRow, Result, Swarm
from swarms.tables.columns import Columns
from swarms.tables.filters import parse_filter
from swarms.tables.selection import Selection
from swarms.tables.sql import AnyMatches, Matches, MayMatch

__all__ = [
    "Query",
    "Selection",
    "counted_page",
    "fetch_rows",
    "group_rows",
    "page_of",
    "parse_filter",
    "row_keys",
    "select_leads",
    "select_results",
]

MAX_SEARCH = 200

Row = TypeVar("Row", bound=Model)


class Query(Value, frozen=True):
    filter: str = ""
    search: str = ""
    sort: str = ""  # a column, after a minus sign for descending order


EVERYTHING = Query()


def select_results(swarm: Swarm, query: Query = EVERYTHING) -> QuerySet[Result]:
    """The matching rows, in target order unless sorted. Raises `Refusal` if the query is wrong."""
    names = [field.name for field in swarm.fields]
    found = _search(query.search, ("target", "summary", "error"), {"fields": names, "cells": ()})
    rows = Result.objects.filter(parse_filter(query.filter, swarm.fields), found, swarm=swarm)
    return rows.order_by(*_ordering(query.sort, Columns(swarm.fields)), "position")


def select_leads(swarm: Swarm, query: Query = EVERYTHING) -> QuerySet[LeadRow]:
    """The matching leads, the most confident first unless sorted."""
    found = _search(query.search, ("claim", "result__target"), {})
    rows = LeadRow.objects.filter(parse_filter(query.filter, swarm.fields, leads=True), found, swarm=swarm)
    ordering = _ordering(query.sort, Columns(swarm.fields, leads=True))
    return rows.select_related("result").order_by(*ordering, "-confidence", "-verified", "result__position", "number")


def page_of(rows: QuerySet[Row], offset: int, limit: int) -> list[Row]:
    """A slice of the rows. Only their keys are sorted, which is much quicker than sorting them whole."""
    return fetch_rows(rows.model, list(rows.values_list("pk", flat=True)[offset : offset + limit]))


def counted_page(rows: QuerySet[Row], window: slice, searched: bool) -> tuple[int, list[Row]]:
    """How many rows there are, and those in the window."""
    keys = row_keys(rows, searched)
    count = len(keys) if isinstance(keys, list) else keys.count()
    return count, fetch_rows(rows.model, list(keys[window]))


def row_keys(rows: QuerySet[Row], searched: bool) -> "list[int] | QuerySet[Row, int]":
    """A search reads every row, so it is run once, not once to count and again to page."""
    keys = rows.values_list("pk", flat=True)
    return list(keys) if searched else keys


def group_rows(swarm: Swarm, rows: QuerySet[Any], name: str) -> list[tuple[Any, int]]:
    """Each value of a column with its number of rows, the commonest first. A list counts under each of its items."""
    column = Columns(swarm.fields, leads=rows.model is LeadRow)[name]
    counts: Counter[Any] = Counter()
    for value, count in rows.order_by().annotate(value=column.value).values_list("value").annotate(Count("pk")):
        if value is not None and column.field.type == "list":
            counts.update(dict.fromkeys(msgspec.json.decode(value), count))
        else:
            counts[int(value) if isinstance(value, float) and value.is_integer() else value] += count
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0] is None, as_text(pair[0])))


def fetch_rows(model: type[Row], keys: list[int]) -> list[Row]:
    rows: QuerySet[Row] = QuerySet(model).filter(pk__in=keys).order_by()
    by_key = {row.pk: row for row in (rows.select_related("result") if model is LeadRow else rows)}
    return [by_key[key] for key in keys if key in by_key]


def _search(text: str, texts: tuple[str, ...], documents: Mapping[str, Sequence[str]]) -> Q:
    if len(text) > MAX_SEARCH:
        raise Refusal(f"A search can have at most {MAX_SEARCH} characters. Shorten it.")
    if not (text := scrub(text.strip())):
        return Q()
    inside = (Q(MayMatch(name, text, keys), AnyMatches(name, text)) for name, keys in documents.items())
    return reduce(or_, [*(Q(Matches(name, text)) for name in texts), *inside])


def _ordering(sort: str, columns: Columns) -> list[Any]:
    if not (sort := sort.strip()):
        return []
    ordering = columns[sort.removeprefix("-")].ordering
    return [ordering.desc(nulls_last=True) if sort.startswith("-") else ordering.asc(nulls_last=True)]
