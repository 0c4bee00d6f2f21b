"""Micro-agents propose changes, and the parent applies them."""

import pytest

from agents.heads.head import Authority, Head
from swarms.approvals.deciding import decide
from swarms.approvals.models import Approval
from swarms.forks.forking import fork
from swarms.missions import control
from swarms.missions.deletion import delete_mission
from swarms.models import Result
from tests.support.simulator import call, say

FIXER = Head(
    "fixer",
    tools=("deploy_micro_agents", "propose_change", "apply_changes"),
    authority=Authority(mutate="automatic"),
    hierarchical=True,
)


def fixing(new_text, *, coordinators=False, applies=True):
    def model(asked):
        if "propose_change" in asked.tools:
            steps = [
                call("propose_change", path="a.txt", oldText="old", newText=new_text),
                call("report", summary="Ok."),
            ]
        elif "report" in asked.tools:
            steps = [deployment(), call("report", summary="Ok.")]
        else:
            steps = [deployment(coordinators=coordinators), call("apply_changes") if applies else say("Later.")]
        return steps[asked.step] if asked.step < 2 else say("Done.")

    return model


def deployment(**more):
    return call("deploy_micro_agents", objective="Fix.", sub_missions=[{"target": "the word"}], **more)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    return tmp_path / "a.txt"


def test_the_parent_applies_proposals_and_code_finds_the_conflict(engine, simulator, tmp_path):
    (tmp_path / "conf.txt").write_text("retries = 0\ntimeout = 5\n")
    edits = {
        "a": ("retries = 0", "retries = 3"),
        "b": ("timeout = 5", "timeout = 9"),
        "c": ("timeout = 5", "timeout = 1"),
    }
    subs = [{"target": name} for name in edits]
    parent = [call("deploy_micro_agents", objective="Fix.", sub_missions=subs), call("apply_changes"), say("Done.")]

    def model(asked):
        if not asked.is_micro:
            return parent[asked.step]
        old, new = edits[asked.target]
        return (
            call("report", summary="Ok.")
            if asked.step
            else call("propose_change", path="conf.txt", oldText=old, newText=new)
        )

    simulator.play(model)
    head = Head("fixer", tools=("deploy_micro_agents", "propose_change", "apply_changes"))
    mission = engine.launch(head=head, folder=tmp_path)
    approval = engine.until(Approval.objects.first)
    assert "+retries = 3" in approval.preview
    assert (tmp_path / "conf.txt").read_text() == "retries = 0\ntimeout = 5\n"

    decide(approval, None, "approve")

    assert engine.wait(mission).status == "succeeded"
    assert (tmp_path / "conf.txt").read_text() == "retries = 3\ntimeout = 5\n"
    assert "conf.txt, from b, c: They change the text at line 2 differently." in simulator.requests[-1].tool_results[1]


def test_the_proposals_under_coordinators_are_applied(engine, simulator, file):
    simulator.play(fixing("new", coordinators=True))

    engine.run(head=FIXER, folder=file.parent)

    assert file.read_text() == "new"


@pytest.mark.parametrize("coordinators", [False, True])
def test_a_fork_applies_what_was_proposed_before_it(engine, simulator, file, coordinators, admin_client):
    simulator.play(fixing("new", coordinators=coordinators, applies=False))
    source = engine.run(head=FIXER, folder=file.parent)
    first = engine.wait(fork(source))
    delete_mission(source)
    simulator.play(fixing("unused"))

    second = engine.wait(fork(first))

    assert (file.read_text(), second.calls, second.swarms.count()) == ("new", 2, 1 + coordinators)
    assert second.swarms.get(parent=second.pk).number == 1
    assert admin_client.get(second.get_absolute_url()).status_code == 200


def test_only_the_latest_attempt_at_a_target_counts(engine, simulator, file):
    simulator.play(fixing("hasty", applies=False))
    mission = engine.run(head=FIXER, folder=file.parent)
    Result.objects.update(status="incomplete")
    simulator.play(fixing("careful"))
    control.retry_failed(mission)
    engine.wait(mission)
    simulator.play(call("apply_changes"), say("Done."))

    control.steer(mission, "Apply it.")

    engine.wait(mission)
    assert file.read_text() == "careful"
