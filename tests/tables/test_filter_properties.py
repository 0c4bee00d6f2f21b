"""Filters and searches against plain Python that means the same."""

import operator
from contextlib import suppress

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from swarms.engine import bulk
from swarms.findings.values import Finding
from swarms.tables.query import Query, select_results

PARTIES = ["Acme", "acme and co", 'say "hi"', "50%_off", "a\\b", "Émile", "東京", "it's (party)", None]
ROWS = [{"amount": amount, "party": party} for amount in (-1, 0, 2.5, None) for party in PARTIES]
ORDERS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
MATCHES = {"=": operator.eq, "!=": operator.ne, "~": operator.contains, "!~": lambda cell, text: text not in cell}
WORDS = "amount party row status and or not is in empty null verified ( ) , = ~ < ! \" ' 1 1e999 nan \0 \ud800"

seeded = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
pieces = st.tuples(st.sampled_from(PARTIES[:-1]), st.integers(0, 1), st.integers(2, 12), st.booleans()).map(
    lambda cut: (cut[0].upper() if cut[3] else cut[0])[cut[1] : cut[2]]
)


def by_amount(sign, number):
    return f"amount {sign} {number}", lambda row: row["amount"] is not None and ORDERS[sign](row["amount"], number)


def by_party(sign, text):
    written = text.replace('"', '""')
    return (
        f'party {sign} "{written}"',
        lambda row: bool(row["party"]) and MATCHES[sign](row["party"].lower(), text.lower()),
    )


def emptiness(name):
    return f"{name} is empty", lambda row: row[name] is None


def negated(inner):
    return f"not {inner[0]}", lambda row: not inner[1](row)


def joined(a, b, c):
    return f"({a[0]} or {b[0]} and {c[0]})", lambda row: a[1](row) or (b[1](row) and c[1](row))


filters = (
    st.builds(by_amount, st.sampled_from(list(ORDERS)), st.sampled_from([-1, 0, 1, 2.5]))
    | st.builds(by_party, st.sampled_from(list(MATCHES)), pieces)
    | st.builds(emptiness, st.sampled_from(["amount", "party"]))
)
for _ in range(3):
    filters |= st.builds(negated, filters) | st.builds(joined, filters, filters, filters)


@pytest.fixture
def found(stored_swarm):
    swarm = stored_swarm(
        ["amount:number", "party"], {str(n): Finding("success", fields=row) for n, row in enumerate(ROWS)}
    )
    # The engine writes characters as they are, and Django as escapes. Half the rows are stored each way.
    with connection.cursor() as cursor:
        rows = [(bulk.as_json(row.fields), row.pk) for row in swarm.results.all()[::2]]
        cursor.executemany("UPDATE swarms_result SET fields = %s WHERE id = %s", rows)
    return lambda **query: [ROWS[row.position] for row in select_results(swarm, Query(**query))]


@seeded
@given(filters)
def test_a_filter_selects_what_it_says(found, case):
    text, holds = case
    assert found(filter=text) == list(filter(holds, ROWS))


@seeded
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), min_size=1, max_size=7).map(" ".join))
def test_any_text_is_refused_or_splits_the_rows_in_two(found, text):
    with suppress(Refusal):
        assert len(found(filter=text)) + len(found(filter=f"not ({text})")) == len(ROWS)


@seeded
@given((pieces | st.sampled_from(["party", "amount"])).filter(lambda text: not text.strip().isdigit()))
def test_a_search_finds_values_however_json_wrote_them_and_never_names(found, text):
    assert found(search=text) == [row for row in ROWS if text.strip().lower() in (row["party"] or "").lower()]
