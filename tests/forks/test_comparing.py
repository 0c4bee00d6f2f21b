"""The comparison of two swarms, against plain Python that means the same."""

from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from swarms.findings.values import Finding
from swarms.forks.comparing import Comparison
from swarms.forks.models import Fork

FIELDS = ["worth:number", 'say "x":list']
cells = st.fixed_dictionaries({}, optional={"worth": st.sampled_from([None, 1, 2.5]), 'say "x"': st.just(["é"])})
findings = st.builds(Finding, st.sampled_from(["success", "failed"]), st.sampled_from(["Old.", "New."]), cells)
tables = st.dictionaries(st.sampled_from("abc"), findings)


def shown(finding, by_summary):
    filled = {name: value for name, value in finding.fields.items() if value is not None}
    return finding.status, by_summary and finding.summary, filled


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(tables, tables, st.sampled_from([FIELDS, FIELDS[::-1], []]))
@example({"a": Finding("success", "Old.", {"worth": None})}, {"a": Finding("success", "New.")}, FIELDS)
def test_rows_differ_where_their_cells_do(stored_swarm, left, right, fields):
    compared = Comparison(stored_swarm(FIELDS, left), stored_swarm(fields, right))

    alike = {name for name in left.keys() & right if shown(left[name], not fields) == shown(right[name], not fields)}
    rows = compared.changes(compared.differing)
    assert [target for target, _ in rows] == [name for name in left | right if name not in alike]
    assert compared.alike == len(alike)
    assert all(changes and all(ours != theirs for _, ours, theirs in changes) for _, changes in rows)


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize(
    ("ours", "theirs", "changed"),
    [
        (("number", 5), ("text", "5"), [1, 1]),
        (("boolean", True), ("text", "true"), [1, 1]),
        (("boolean", True), ("integer", 1), [1, 1]),
        (("number", 5), ("integer", 5), []),
        (("choice(a,b)", "a"), ("text", "a"), []),
    ],
)
def test_a_field_may_have_another_type_in_each_branch(stored_swarm, ours, theirs, changed, order):
    left, right = (
        stored_swarm([f"worth:{kind}"], dict.fromkeys(targets, Finding("success", "Seen.", {"worth": value})))
        for (kind, value), targets in ((ours, "ab"), (theirs, order))
    )

    compared = Comparison(left, right)

    assert [len(changes) for _, changes in compared.changes(compared.differing)] == changed


def test_duplicates_are_paired_one_to_one_and_a_branch_may_have_no_swarm(stored_swarm):
    same = Finding("success", "Seen.")
    left, right = stored_swarm([], dict.fromkeys("abc", same)), stored_swarm([], dict.fromkeys("wxyz", same))
    left.results.update(target="twin")
    right.results.filter(position__gte=2).update(target="twin")

    compared = Comparison(left, right)

    assert (compared.alike, Counter(target for target, _ in compared.changes(compared.differing))) == (
        2,
        {"twin": 1, "w": 1, "x": 1},
    )
    alone = Comparison(None, right)
    assert alone.changes(alone.differing)[0] == ("w", [("(status)", "", "success"), ("(summary)", "", "Seen.")])


def test_a_long_line_of_forks_is_listed_whole_and_compared(stored_swarm, admin_client):
    line = [stored_swarm([], {"a": Finding("success", f"Take {number}.")}).mission for number in range(150)]
    Fork.objects.bulk_create(Fork(mission=b, source=a, family=line[0].pk, step=1) for a, b in pairwise(line))

    assert admin_client.get(f"/missions/{line[0].pk}/family/").text.count(">Compare<") == 149
    rows = admin_client.get(f"/missions/{line[0].pk}/compare/{line[-1].pk}/").context["rows"]
    assert rows == [("a", [("(summary)", "Take 0.", "Take 149.")])]
