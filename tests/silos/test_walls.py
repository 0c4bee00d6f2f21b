import json

import pytest

from agents.sources.models import DataSource
from swarms.approvals.deciding import decide
from swarms.approvals.models import Approval
from swarms.forks.forking import fork
from swarms.memory.models import Notebook
from swarms.missions import control
from swarms.models import Mission
from tests.support.simulator import call, say

EVERYWHERE = call("deploy_micro_agents", objective="Find the marker.", targets_from="mission")
LEAK = "North has MARKER-ELK."


def to_south(objective="Look again.", **more):
    return call("deploy_micro_agents", sub_missions=[{"target": "south", "objective": objective}], **more)


def question(engine):
    approval = engine.until(Approval.objects.pending().first)
    assert approval.each_time and "may have seen findings" in approval.preview
    return approval


def test_a_map_keeps_three_planted_markers_apart(federation, engine, simulator):
    mission = engine.wait(federation.launch("map"))

    assert mission.status == "succeeded"
    federation.assert_apart()
    assert all(federation.markers[row.target] in row.summary for row in mission.swarms.get().results.all())
    for asked in simulator.requests:
        assert set(asked.tools) == {"read", "ls", "grep", "sql", "report"}
        assert not any(
            other in json.dumps(asked.body["messages"][:2]) for other in federation.markers.keys() - {asked.target}
        )


def test_the_parent_reads_no_silo_itself_and_its_first_deployments_are_free(federation, engine, simulator):
    wrong = call("deploy_micro_agents", sub_missions=[{"target": "south or east", "objective": "Look."}])
    federation.parent_says(
        wrong, call("write_note", text="Be brief."), [EVERYWHERE, to_south()], call("query_results", swarm=1)
    )

    mission = engine.wait(federation.launch())

    assert (mission.status, mission.swarms.count(), Approval.objects.count()) == ("succeeded", 2, 0)
    last = simulator.requests[-1]
    assert set(last.tools) == {"deploy_micro_agents", "query_results", "write_note", "delegate", "dispatch_message"}
    assert "coordinators" not in last.schemas["deploy_micro_agents"]["properties"]
    assert "is not a silo" in last.tool_results[0]
    assert all(marker in last.tool_results[-1] for marker in federation.markers.values())
    federation.assert_apart()


@pytest.mark.parametrize(
    "attempt",
    [
        [to_south(LEAK)],
        [call("write_note", text=LEAK), to_south()],
        [to_south(fields=[f"same:boolean:{LEAK}"])],
        [to_south(fields=[f"same:choice({LEAK},no)"])],
        [call("delegate", head="helper", task=LEAK)],
        [call("dispatch_message", head="helper", message=LEAK)],
    ],
    ids=["objective", "note", "description", "choice", "delegate", "mail"],
)
def test_a_finding_crosses_nowhere_without_a_person(federation, engine, attempt):
    federation.parent_says(EVERYWHERE, *attempt)
    mission = federation.launch()

    approval = question(engine)
    assert LEAK in approval.preview
    decide(approval, None, "deny")

    assert engine.wait(mission).swarms.count() == Mission.objects.count() == 1
    federation.assert_apart()


def test_an_approval_lets_one_deployment_through_and_outlasts_a_restart(federation, engine):
    federation.parent_says(EVERYWHERE, to_south(LEAK), to_south("And again."))
    federation.launch()
    approval = question(engine)
    engine.restart()

    decide(approval, None, "approve")

    assert "And again." in question(engine).preview
    assert federation.seen() == {"north": {"north"}, "south": {"north", "south"}, "west": {"west"}}


@pytest.mark.parametrize("mode", ["map", "run"])
def test_a_follow_up_asks(federation, engine, mode):
    federation.parent_says(EVERYWHERE)
    mission = engine.wait(federation.launch(mode))
    federation.parent_says(to_south(LEAK))

    control.steer(mission, "Compare them.")

    assert LEAK in question(engine).preview
    federation.assert_apart()


@pytest.mark.parametrize("handing", ["delegate", "dispatch_message"])
def test_a_peer_is_walled_in_too(federation, engine, simulator, handing):
    def model(asked):
        if "delegate" not in asked.tools:
            return to_south()
        words = {"task" if handing == "delegate" else "message": "Look south."}
        return say("Done.") if asked.tool_results else call(handing, head="helper", **words)

    simulator.play(model)
    federation.launch()

    assert question(engine).head_name == "helper"
    assert not any({"sql", "read", "fetch_url", "bash"} & set(asked.tools) for asked in simulator.requests)


def test_a_retry_reuses_the_first_words_and_not_later_notes(federation, engine):
    federation.parent_says(EVERYWHERE, call("write_note", text=LEAK))
    engine.stop()
    mission = federation.launch()
    DataSource.objects.filter(name="south").update(name="away")
    engine.start()
    assert "no longer in the admin" in engine.wait(mission).swarms.get().results.get(target="south").error
    DataSource.objects.filter(name="away").update(name="south")

    control.retry_failed(mission)

    assert engine.wait(mission).status == "succeeded"
    federation.assert_apart()


@pytest.mark.parametrize("goal", ["", "Another goal."])
def test_a_fork_keeps_the_walls_and_what_its_parent_knew(federation, engine, goal):
    federation.parent_says(EVERYWHERE)
    source = engine.wait(federation.launch())
    federation.parent_says(to_south(LEAK))

    branch = fork(source, goal=goal)

    assert question(engine).mission == branch
    federation.assert_apart()


def test_a_federated_head_neither_reads_nor_keeps_notes(federation, engine, simulator):
    Notebook.objects.create(head_name="auditor", text="MARKER-ELK")

    mission = engine.wait(federation.launch())

    (asked,) = simulator.requests
    assert mission.head.keeps_notes and "remember" not in asked.tools and "MARKER" not in asked.system
