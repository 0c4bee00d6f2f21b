import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from agents.heads.head import Authority
from swarms.teams.adapter import adapt_texts
from swarms.teams.contract import faults_in
from swarms.teams.graph import Source, Team
from swarms.teams.library import entries, find_entry
from tests.support.teams import task, team_files, team_of, write_team


def test_a_tao_rail_is_linear_and_an_unknown_policy_halts(db, tao_registry):
    tao_registry.install("log-care-team")
    team = find_entry("log-care-team", None).load()
    assert [(step.task.owner, step.needs) for step in team.steps] == [
        ("log-reader", ()),
        ("log-tidier", (1,)),
        ("log-reader", (2,)),
    ]
    assert (team.failure_policy, team.max_parallel, team.max_iterations) == ("halt", 1, 2)
    assert [member.ceiling for member in team.members] == [Authority(mutate="prohibited"), Authority(mutate="ask")]
    assert msgspec.json.decode(msgspec.json.encode(team), type=Team) == team


def test_a_rail_that_does_not_end_with_the_lead_gets_a_step_that_does():
    team = team_of(task("a"), task("b", "writer", depends_on=[]), task("c", swarm={"rows_of": "a"}))
    assert team.step(3).swarm == Source(rows_of=1)
    assert (team.last.number, team.last.task.owner, team.last.needs) == (4, "general", (2, 3))


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (team_files(task("a", depends_on=["b"]), task("b")), r"cycle: step 1 \(A\) → step 2 \(B\) → step 1"),
        (team_files(task("a", swarm={"rows_of": "a"})), "cycle"),
        (team_files(task("a", depends_on=[0])), 'No task is called "0"'),
        (team_files(task("a"), task("a"), task("b", depends_on=["a"])), "More than one task"),
        (team_files(task("a", "nobody")), '"nobody", is not a member'),
        (team_files(task("a"), budgets={"max_agents": 2}), "max_agents is 2, but the team has 3"),
        (team_files(task("a"), budgets={"max_parallel": 0}), "max_parallel"),
        (team_files(task("a"), members=["writer", "writer"]), "twice"),
        (team_files(task("a"), result_contract="../secret.json"), "outside its folder"),
        (team_files(task("a"), orchestration={"workflow": "/etc/passwd"}), "outside its folder"),
        (team_files(task("a"), result_contract="gone.json"), "has no file"),
        (team_files(task("a", swarm={"glob": "../*"})), "outside its folder"),
        (team_files(task("a", swarm={"glob": "*", "list": True})), "exactly one"),
        (team_files(task("a", swarm={})), "exactly one"),
        (team_files(task("a", fields=["n:colour"])), "unknown type"),
        (team_files(task("a"), task("b", swarm={"rows_of": 1, "where": "n = 1"})), "only the rows of another swarm"),
        (team_files(task("a", swarm={"list": True}), task("b", swarm={"rows_of": 1, "where": "n = 1"})), "`where` in"),
        (team_files(task("a"), contract={"type": "thing"}), "not a valid JSON Schema"),
        (team_files(task("a"), contract={"pattern": "("}), "not a valid JSON Schema"),
        (team_files(task("a"), contract=[]), "one JSON object"),
        (team_files(task("a"), contract={"items": {"$ref": "#/$defs/gone"}}), "not in it"),
        (team_files(task("a"), contract={"$ref": "#/x", "x": {"type": 3}}), "not a valid JSON Schema"),
    ],
)
def test_a_faulty_team_is_refused(files, reason):
    with pytest.raises(Refusal, match=reason):
        adapt_texts(files)


def test_a_remote_reference_is_refused_and_never_fetched(tao_registry):
    remote = {"$ref": tao_registry.url}
    for contract in (remote, {"$ref": "#/hidden", "hidden": {"items": remote}}):
        with pytest.raises(Refusal, match="not in it"):
            team_of(task("a"), contract=contract)
    assert not tao_registry.requests


def test_references_inside_a_contract_are_followed():
    tree = {"type": "object", "properties": {"n": {"type": "integer"}, "kids": {"items": {"$ref": "#"}}}}
    contract = team_of(task("a"), contract=tree).contract
    assert faults_in(contract, {"kids": [{"n": "x"}]}) == ["result.kids[0].n: 'x' is not of type 'integer'"]


KEYS = ["$ref", "$id", "$schema", "id", "items", "type", "swarm", "rows_of", "glob", "name", "workflow", "budgets"]
WORDS = ["#", "a", "general", "rail.json", "http://json-schema.org/draft-04/schema#", "//[", "\0", "\ud800"]
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)
PLACES = ["depends_on", "swarm", "fields", "owner", "members", "lead", "orchestration", "contract", "policy", "budgets"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from(PLACES), JUNK)
def test_any_value_anywhere_gives_a_team_or_a_refusal(place, junk):
    in_task = place in PLACES[:4]
    files = team_files(task("a"), task("b") | ({place: junk} if in_task else {}), **({} if in_task else {place: junk}))
    try:
        team = adapt_texts(files)
    except Refusal as refusal:
        assert str(refusal).encode()
    else:
        assert team == adapt_texts(files) == msgspec.json.decode(msgspec.json.encode(team), type=Team)


def test_folders_give_teams_and_a_project_cannot_take_a_name_or_link_out(db, settings, tmp_path):
    settings.HYDRA_HOME, settings.HYDRA_PROJECT = tmp_path / "home", tmp_path / "project"
    write_team(tmp_path / "home/teams/crew", team_files(task("mine")))
    for name in ("crew", "leaky", "sound"):
        write_team(tmp_path / "project/teams" / name, team_files(task("theirs")))
    (tmp_path / "private.txt").write_text(json.dumps("private"))
    (tmp_path / "project/teams/leaky/SYSTEM.md").symlink_to(tmp_path / "private.txt")

    own, shadowed, leaky, sound = entries(None)
    assert (own.origin, sound.origin, sound.problem) == ("Data folder", "Project", "")
    assert find_entry("crew", None).team.step(1).task.task_name == "mine"
    assert "Rename this one" in shadowed.problem
    assert "outside" in leaky.problem
