import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from agents.workspace.proposals import Proposal, apply, plan, proposals_in, reconcile


async def test_a_micro_agent_proposes_and_nothing_changes(desk):
    desk.rank = "MICRO"
    desk.put({"a.py": "x = 1\n"})
    history = [await desk.call("propose_change", path="./a.py", oldText=old, newText="2") for old in ("1", "9")]
    assert proposals_in(history) == [Proposal("a.py", "1", "2")]
    assert "no tool named" in await desk.refusal("edit", path="a.py", oldText="1", newText="2")
    assert (desk.root / "a.py").read_text() == "x = 1\n"


def test_conflicts_are_set_aside_and_the_rest_applied(desk):
    desk.put({"a.txt": "one\r\ntwo\r\nthree\r\nfour\r\n", "b.txt": "five\n", "hydra.json": "{}"})
    (desk.root / "link").symlink_to("a.txt")
    proposals = [
        Proposal("a.txt", "one", "1"),
        Proposal("link", "one\n", "1\n"),
        Proposal("a.txt", "three", "3"),
        Proposal("a.txt", "three\nfour", "34"),
        Proposal("a.txt", "gone", "0"),
        Proposal("hydra.json", "{}", "[]"),
        Proposal("b.txt", "five", "5"),
    ]
    planned = plan(desk.folder, proposals)
    assert planned.accepted == (0, 1, 6)
    assert {each.kind: each.proposals for each in planned.conflicts} == {
        "overlap": (2, 3),
        "stale": (4,),
        "refused": (5,),
    }
    assert "-one\r\n+1\r\n" in planned.diff() and "-five\n+5\n" in planned.diff()
    apply(desk.folder, planned)
    assert (desk.root / "a.txt").read_bytes() == b"1\r\ntwo\r\nthree\r\nfour\r\n"
    assert (desk.root / "b.txt").read_text() == "5\n"


def test_a_plan_that_has_gone_stale_changes_no_file(desk):
    desk.put({"a.txt": "one", "b.txt": "two"})
    planned = plan(desk.folder, [Proposal("a.txt", "one", "1"), Proposal("b.txt", "two", "2")])
    desk.put({"b.txt": "two and more"})
    with pytest.raises(Refusal, match="changed meanwhile"):
        apply(desk.folder, planned)
    assert (desk.root / "a.txt").read_text() == "one"


TEXT = "abcdefghijkl"
EDITS = st.tuples(st.integers(0, 11), st.integers(1, 3), st.sampled_from(["", "1", "22"]))


@settings(derandomize=True, deadline=None)
@given(st.lists(EDITS, max_size=6), st.randoms())
def test_reconciling_equals_applying_the_survivors_in_any_order(edits, random):
    proposals = [Proposal("a", TEXT[start : start + size], new) for start, size, new in edits]
    merged, conflicts = reconcile("a", TEXT, dict(enumerate(proposals)))
    rejected = {number for conflict in conflicts for number in conflict.proposals}
    expected = TEXT
    for proposal in {proposal for number, proposal in enumerate(proposals) if number not in rejected}:
        assert proposal.old_text in expected
        expected = expected.replace(proposal.old_text, proposal.new_text)
    random.shuffle(proposals)
    assert merged == expected == reconcile("a", TEXT, dict(enumerate(proposals)))[0]


def test_insertions_at_one_point_merge_if_equal_and_else_follow_their_anchors():
    proposals = {0: Proposal("a", "b", "1b"), 1: Proposal("a", "a", "a2"), 2: Proposal("a", "c", "cx")}
    assert reconcile("a", "abcd", proposals | {3: Proposal("a", "d", "xd")}) == ("a21bcxd", [])
