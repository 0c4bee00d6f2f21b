"""Hierarchies, quorum, adaptive leases, shards, and a context kept within its window."""

import asyncio

from agents.heads.head import Head
from swarms.engine import spawning
from swarms.models import Result, Run
from tests.support.simulator import call, fail, say

SPAWNING = ("deploy_micro_agents", "write_note", "query_results")


def lead(confidence):
    return call("report", summary="Seen.", leads=[{"claim": "It matters.", "confidence": confidence}])


def hierarchy(asked):
    if "deploy_micro_agents" not in asked.tools:
        return lead(0.9)
    if asked.step == 0:
        return call("write_note", text=f"Noted by {asked.target or 'the parent'}.")
    if asked.step == 1:
        names = [f"{asked.target}-{n}" for n in range(20)] if asked.target else [f"region{n}" for n in range(10)]
        subs = [{"target": name} for name in names]
        return call("deploy_micro_agents", objective="Survey.", sub_missions=subs, coordinators=True)
    return lead(0.8) if asked.target else say("Surveyed.")


def test_a_ten_by_twenty_hierarchy_leaves_the_parent_one_small_digest(engine, simulator):
    simulator.play(hierarchy)

    mission = engine.run(head=Head("deep", tools=SPAWNING, hierarchical=True))

    assert (mission.status, mission.answer) == ("succeeded", "Surveyed.")
    assert [Run.objects.filter(role=role).count() for role in ("coordinator", "micro")] == [10, 200]
    assert all(swarm.digest for swarm in mission.swarms.all())
    digest = simulator.requests[-1].tool_results[-1]
    assert digest == mission.swarms.get(number=1).digest
    assert len(digest.encode()) < 2000
    grandchild = next(asked for asked in simulator.requests if asked.target == "region3-7")
    assert "Noted by the parent.\n\nNoted by region3." in grandchild.system


def test_a_head_that_has_not_opted_in_gets_no_coordinators(engine, simulator):
    simulator.play(hierarchy)

    engine.run(head=Head("flat", tools=SPAWNING))

    assert "coordinators" not in simulator.requests[0].schemas["deploy_micro_agents"]["properties"]
    assert [Run.objects.filter(role=role).count() for role in ("coordinator", "micro")] == [0, 10]


def test_a_quorum_cancels_the_rest_and_still_succeeds(engine, simulator):
    answers = {"a": lead(0.9), "b": lead(0.5), "c": lead(0.95)}
    simulator.play(lambda asked: answers.get(asked.target) or asyncio.sleep(60))

    mission = engine.map(list("bacdef"), quorum=2)

    assert mission.status == "succeeded"
    assert list(Result.objects.filter(cause="quorum", status="cancelled", target__gt="c").values_list("target")) == [
        ("d",),
        ("e",),
        ("f",),
    ]


def test_adaptive_leases_follow_the_targets_size(engine, simulator, tmp_path):
    for name, lines in (("small", 1), ("medium", 300), ("large", 2200)):
        (tmp_path / name).write_text(("word " * 20 + "\n") * lines)
    simulator.play(lambda asked: call("report", summary="Seen.") if asked.forced_tool else call("ls"))

    engine.map(
        ["small", "medium", "large"], folder=tmp_path, head=Head("a", tools=("read", "ls"), adaptive_leases=True)
    )

    assert dict(Run.objects.filter(role="micro").values_list("result__target", "step")) == {
        "small": 2,
        "medium": 4,
        "large": 8,
    }


def test_a_swarm_of_many_shards_gives_each_target_one_result(engine, simulator, monkeypatch):
    monkeypatch.setattr(spawning, "LARGEST_SHARD", 20)
    simulator.play(lead(0.5))

    mission = engine.map([f"t{number}" for number in range(130)])

    assert mission.status == "succeeded"
    assert mission.jobs.filter(kind="shard", state="done").count() == 7
    assert len({asked.target for asked in simulator.requests}) == len(simulator.requests) == 130
    assert list(mission.events.values_list("number", flat=True)) == list(range(1, mission.last_event + 1))


def test_a_long_running_parent_stays_within_its_window(engine, simulator, tmp_path):
    (tmp_path / "page.txt").write_text("Some words on a line.\n" * 300)

    def model(asked):
        if len(asked.text) > 30_000:
            return fail(400, "This model's maximum context length is 8000 tokens.", code="context_length_exceeded")
        return say("Read it all.") if asked.step == 12 else call("read", path="page.txt")

    simulator.play(model)

    mission = engine.run("Keep reading.", folder=tmp_path)

    assert mission.answer == "Read it all."
    last = simulator.requests[-1]
    assert last.user_texts[0] == "Keep reading."
    assert last.tool_results[0].startswith("[Removed") and last.tool_results[-1].startswith("Some words")
