import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from agents.heads.head import Authority
from agents.registry.manifest import authority_of, manifest_in
from agents.registry.tree import is_hashed, tree_hash

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def test_the_hash_matches_the_formats_vector():
    files = {"a/b": b"2", "agent.yaml": b"a\n", "a-b": b"1", "SYSTEM.md": b"s\n", ".pi/x": b"", "local/x": b"left out"}

    assert tree_hash(files) == "8e493e8f4f6dc74ce3ae234de13b948571a0adfd71a607eb38484b2cf405303f"


def test_what_the_hash_leaves_out():
    hashed = ["local", "a/backups", "x_state.json", "team-state.json", "a.LOG", "x_state.1/y.json", "Local/x"]
    skipped = ["local/x", "a/b/.git/c", "a/__pycache__/b", "a/b.log", "x_state.2026.json", "_state..json"]

    assert list(filter(is_hashed, hashed + skipped)) == hashed


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        (None, {}),
        ({"mutate": "target_specific_explicit_approval"}, {"mutate": "ask"}),
        ({"mutate_a": "explicit_approval_per_surface", "escalation": "halt_and_report"}, {"mutate": "ask"}),
        ({"mutate_a": "explicit_approval", "mutate_b": "prohibited_by_default"}, {}),
        ({"mutate": "prohibited_without_explicit_approval"}, {}),
        ({"mutate": "automatic", "destructive": "automatic"}, {"mutate": "ask", "destructive": "ask"}),
        (
            {"mutate": "whenever", "read": "not_automatic", "propose": True},
            dict.fromkeys(["read", "propose"], "prohibited"),
        ),
        ({"mutated": "automatic", "read": "explicit_approval"}, {"read": "ask"}),
    ],
)
def test_authority(declared, expected):
    assert authority_of(declared) == Authority(**{"mutate": "prohibited"} | expected)


@seeded
@given(
    st.dictionaries(
        st.sampled_from(["mutate", "mutate_x", "MUTATE", "destructive", "destructive_y", 1, None]),
        st.sampled_from(["automatic", "explicit_approval", "prohibited", ["automatic"]]) | st.text(),
    )
)
def test_no_manifest_mutates_without_asking(declared):
    authority = authority_of(declared)

    assert "automatic" not in (authority.mutate, authority.destructive)


def test_a_flat_manifest_is_read_and_agent_yaml_wins():
    manifest = manifest_in({"agent.yaml": b"name: old\nversion: 1.5\ndescription: Flat.", "team.yaml": b"name: t"})

    assert (manifest.kind, manifest.title, manifest.version, manifest.description) == ("agent", "old", "1.5", "Flat.")


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (LAUGHS, "expands"),
        (MERGES, "expands"),
        ("name: &loop [*loop]", "expands"),
        ("name: " + "[" * 5000, "nest"),
        ("#" * 200_001, "larger than"),
        ("name: !!python/name:os.getcwd", "does not parse"),
        ("name: x\nborn: 2026-13-45", "does not parse"),
        ("name: x\nversion: 0x" + "f" * 5000, "does not parse"),
        ("agent:\n  state:\n    - a: b\n    retention: c", "line 4"),
        ("- a list", "not a mapping"),
        ("agent:\n  title: Nameless", "no name"),
        ("name: x\nscripts: [ok.sh, ../../other.sh]", "scripts: .* leads outside"),
        ("name: x\norchestration: {workflow: /rail.json}", "workflow: .* leads outside"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_manifest_is_refused(text, reason):
    with pytest.raises(Refusal, match=reason):
        manifest_in({"agent.yaml": text.encode()})


PIECES = [
    "title: ",
    "authority: ",
    "scripts: ",
    "\n",
    " ",
    "- ",
    "&a ",
    "*a ",
    "[",
    "]",
    "{",
    "}",
    "x",
    "1",
    "<<: ",
    "? ",
]
TAGS = ["!!int ", "!!bool ", "!!timestamp ", "!!binary ", "!!set ", "!!float ", '"\\ud800"', '"\\0"', "\x00"]


@seeded
@given(st.lists(st.sampled_from(PIECES + TAGS), max_size=8))
def test_any_yaml_is_a_manifest_or_a_refusal(pieces):
    try:
        manifest = manifest_in({"agent.yaml": "".join(["name: x\ntitle: ", *pieces]).encode()})
    except Refusal as refusal:
        assert "agent.yaml" in str(refusal)
    else:
        assert manifest.title.isprintable()
