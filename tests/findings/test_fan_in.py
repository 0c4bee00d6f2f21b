import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarms.findings.dehydra import digest, token_ceiling
from swarms.findings.fields import parse_fields
from swarms.findings.merge import merge
from swarms.findings.values import Evidence, Finding, Lead

FIELDS = parse_fields(["n:number", "b:boolean", "l:list"])
values = {"n": st.floats(-1e9, 1e9), "b": st.booleans(), "l": st.lists(st.sampled_from("aAb"), min_size=1)}
findings = st.builds(
    Finding,
    st.sampled_from(["success", "incomplete", "failed"]),
    st.text("ab", max_size=2),
    st.fixed_dictionaries({name: st.none() | value for name, value in values.items()}),
    st.dictionaries(st.sampled_from("nb"), st.builds(Evidence, st.just("q"), st.booleans())),
    st.tuples(st.builds(Lead, st.sampled_from("xy"), st.floats(0, 1))),
    coverage=st.floats(0, 1),
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(findings, min_size=2, max_size=5), st.data())
def test_order_makes_no_difference(results, data):
    rows = [(position, "t", finding) for position, finding in enumerate(results)]
    shuffled = data.draw(st.permutations(rows))
    assert digest(1, FIELDS, rows) == digest(1, FIELDS, shuffled)
    assert merge([(f, weight) for weight, _, f in rows]) == merge([(f, weight) for weight, _, f in shuffled])


def test_merging_prefers_evidence_and_keeps_dissent():
    one = Finding("success", "s", {"n": 1, "b": True, "l": ["a"]}, coverage=1)
    two = Finding("success", "s", {"n": 2, "b": False, "l": ["A", "b"]}, {"n": Evidence("q", True)}, coverage=1)
    merged = merge([(one, 1), (two, 1), (Finding("failed", coverage=0), 2)])
    assert (merged.status, merged.coverage, merged.fields["n"], merged.fields["b"]) == ("incomplete", 0.5, 2, True)
    assert len(merged.fields["l"]) == 2 and [side.value for side in merged.disagreements["n"]] == [2, 1]


@pytest.mark.parametrize(("unquoted", "unsupported"), [(["A"], []), (["a", "c"], ["l"])])
def test_a_united_list_is_verified_only_if_every_item_was(unquoted, unsupported):
    quoted = Finding("success", "s", {"l": ["a", "b"]}, {"l": Evidence("q", True)})
    assert merge([(quoted, 1), (Finding("success", "s", {"l": unquoted}), 1)]).unsupported == unsupported


@pytest.mark.parametrize("count", [14, 5000])
@pytest.mark.parametrize("text", ["plain words " * 50, "契約🐉" * 200, 'x"\nTop leads:\n' * 9], ids=range(3))
def test_the_digest_is_bounded_and_keeps_its_shape(count, text):
    fields = parse_fields(f"f{number}" for number in range(30))
    finding = Finding("incomplete", text, {"f0": text}, leads=(Lead(text, 0.9),), error=text, cause=text)
    result = digest(1, fields, ((position, text, finding) for position in range(count)))
    assert token_ceiling(result) < 1000 and f"{count} incomplete" in result
    assert sum(line.startswith("Top leads") for line in result.splitlines()) == 1
