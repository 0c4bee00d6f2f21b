"""Selecting a swarm's rows. Pages, the API, exports and tools all ask through here."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from heapq import nsmallest
from operator import or_
from typing import Any

import msgspec
from django.db import connection
from django.db.models import F, Model, OrderBy, Q, QuerySet

from agents.errors import Refusal
from agents.steps import Value
from swarms.findings.text import storable
from swarms.models import LeadRow, Result, Swarm
from swarms.tables.columns import Columns
from swarms.tables.filters import parse_filter
from swarms.tables.sql import AnyMatches, InputMatches, Matches, MayMatch

MAX_SEARCH = 200


class Query(Value, frozen=True):
    filter: str = ""
    search: str = ""
    sort: str = ""  # a column, after a minus sign for descending order


EVERYTHING = Query()


def select_results(swarm: Swarm, query: Query = EVERYTHING) -> QuerySet[Result]:
    """The matching rows, in target order unless sorted. Raises `Refusal` if the query is wrong."""
    names = [field.name for field in swarm.fields]
    found = _search(query.search, ("target", "summary", "error"), names)
    rows = Result.objects.filter(parse_filter(query.filter, swarm.fields), found, swarm=swarm)
    return rows.order_by(*_ordering(query.sort, Columns(swarm.fields)), F("position").asc())


def select_leads(swarm: Swarm, query: Query = EVERYTHING) -> QuerySet[LeadRow]:
    """The matching leads, the most confident first unless sorted."""
    found = _search(query.search, ("claim", "result__target"))
    # By way of the results, SQLite reads each of them once, and not once for each of its leads.
    own = Q(swarm=swarm) if query == EVERYTHING else Q(result__swarm=swarm)
    rows = LeadRow.objects.filter(parse_filter(query.filter, swarm.fields, leads=True), found, own)
    ties = F("confidence").desc(), F("verified").desc(), F("result_id").asc(), F("number").asc()
    return rows.order_by(*_ordering(query.sort, Columns(swarm.fields, leads=True)), *ties)


def find_page(swarm: Swarm, query: Query, window: slice, *, leads: bool = False) -> tuple[int, list[Any]]:
    """How many results or leads match, and those in the window."""
    rows: QuerySet[Any] = select_leads(swarm, query) if leads else select_results(swarm, query)
    if query.filter or query.search:
        count, keys = _counted_keys(rows, window)
    else:
        count = swarm.leads.count() if leads else swarm.size
        keys = list(rows.values_list("pk", flat=True)[window]) if window.start < count else []
    by_key = (LeadRow.objects.select_related("result") if leads else Result.objects).in_bulk(keys)
    return count, [by_key[key] for key in keys if key in by_key]


def group_rows(swarm: Swarm, rows: QuerySet[Any], name: str) -> tuple[int, Counter[Any]]:
    """How many rows there are, and how many have each value of a column. A list counts under each of its items."""
    column = Columns(swarm.fields, leads=rows.model is LeadRow)[name]
    counts = Counter(rows.order_by().values_list(column.value, flat=True))
    if column.field.type != "list":
        return counts.total(), counts
    items: Counter[Any] = Counter()
    for value, count in counts.items():
        for item in msgspec.json.decode(value) if value else [None]:
            items[item] += count
    return counts.total(), items


def commonest(counts: Counter[Any], limit: int) -> list[tuple[Any, int]]:
    return nsmallest(limit, counts.items(), key=lambda pair: (-pair[1], pair[0] is None, pair[0]))


def _counted_keys(rows: QuerySet[Model], window: slice) -> tuple[int, list[int]]:
    """Counts and pages in one reading of the rows, where the ORM would take two. Only keys are sorted."""
    ordering: Any = rows.query.order_by
    keys = {f"key{place}": term.expression for place, term in enumerate(ordering)}
    select, parameters = rows.order_by().annotate(**keys).values_list("id", *keys).query.sql_with_params()
    order = ", ".join(f"key{place} {'DESC' * term.descending} NULLS LAST" for place, term in enumerate(ordering))
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH found AS MATERIALIZED ({select}) SELECT total, id FROM (SELECT count(*) AS total FROM found) whole "
            f"LEFT JOIN (SELECT * FROM found ORDER BY {order} LIMIT %s OFFSET %s) page ON TRUE ORDER BY {order}",
            [*parameters, window.stop - window.start, min(window.start, 2**62)],
        )
        found = cursor.fetchall()
    return found[0][0], [key for _, key in found if key is not None]


def _search(text: str, texts: tuple[str, ...], field_names: Sequence[str] | None = None) -> Q:
    """In the named columns. Given the names of the fields, also in their values and in the input cells."""
    if len(text) > MAX_SEARCH:
        raise Refusal(f"A search can have at most {MAX_SEARCH} characters. Shorten it.")
    if not (text := storable(text.strip())):
        return Q()
    found = reduce(or_, (Q(Matches(name, text)) for name in texts))
    if field_names is not None:
        found |= Q(MayMatch("fields", text, field_names), AnyMatches("fields", text))
        found |= Q(MayMatch("cells", text), InputMatches("cells", text))
    return found


def _ordering(sort: str, columns: Columns) -> list[OrderBy]:
    if not (sort := sort.strip()):
        return []
    return [OrderBy(columns[sort.removeprefix("-")].ordering, descending=sort.startswith("-"), nulls_last=True)]
