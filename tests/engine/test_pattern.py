"""The six mechanisms of the Hydra pattern, through the real engine."""

import asyncio
import re

import pytest

from agents.heads.head import Head
from agents.tools.catalog import TOOLS
from agents.tools.tool import Output, tool
from swarms.engine.deploying import Note
from swarms.findings.values import Target
from swarms.models import Run, StoredStep
from tests.support.simulator import call, fail, raw, say

EVERYTHING = ("deploy_micro_agents", "dispatch_message", "delegate", "write", "edit", "write_note", "query_results")


def parent_that(*answers):
    """A model whose parent gives these answers in turn, and whose micro-agents read and report."""
    return lambda asked: None if asked.is_micro else answers[min(asked.step, len(answers) - 1)]


def deploy(**arguments):
    return call("deploy_micro_agents", **{"objective": "Value it.", "targets_from": "*.txt"} | arguments)


def statuses(mission):
    return list(mission.swarms.get().results.values_list("status", flat=True))


@pytest.mark.parametrize("model", ["openai/gpt-4o-mini", "anthropic/claude-sonnet-4-5"])
def test_a_swarm_makes_the_calls_of_a_sequential_run_plus_one(engine, simulator, files, model):
    folder = files(14)["folder"]
    simulator.play(parent_that(deploy(), say("All valued.")))

    mission = engine.run(folder=folder, model=model)

    assert (mission.status, mission.answer) == ("succeeded", "All valued.")
    assert statuses(mission) == ["success"] * 14
    in_sequence = 14 * 2 + 1  # a read and a report each, then the answer
    assert len(simulator.requests) == mission.calls == in_sequence + 1
    assert set(mission.runs.values_list("status", flat=True)) == {"done"}


def test_siblings_inherit_one_prefix_and_get_their_target_last(engine, simulator, files):
    simulator.play(parent_that(call("write_note", text="Prices are in dollars."), deploy(), say("Done.")))

    mission = engine.run("Value the estate.", folder=files(3)["folder"])

    micro = [asked for asked in simulator.requests if asked.is_micro]
    (system,) = {asked.system for asked in micro}
    assert system.index(mission.head.prompt.strip()) < system.index("Value the estate.") < system.index("in dollars.")
    assert {asked.user_texts[0] for asked in micro} == {
        f"Target: doc000{number}.txt\nObjective: Value it." for number in range(3)
    }
    assert not StoredStep.objects.filter(run__role="micro", body__contains="in dollars.").exists()


def test_the_parent_gets_the_digest_and_no_transcript(engine, simulator, files):
    simulator.play(parent_that(deploy(), say("Done.")))

    mission = engine.run(folder=files(5)["folder"])

    last = simulator.requests[-1]
    assert last.tool_results == [mission.swarms.get().digest]
    assert "is worth" not in last.text


@pytest.mark.parametrize("name", EVERYTHING)
def test_a_micro_agent_is_not_offered_a_parents_tool_and_is_refused_it(engine, simulator, files, name):
    attempt = call(name, objective="More.", targets_from="*.txt", path="new.txt", content="x", head="general")
    simulator.play(attempt, call("report", summary="Tried."))
    head = Head("greedy", tools=tuple(TOOLS), peers=("general",))

    mission = engine.map(head=head, **files(1))

    assert name not in simulator.requests[0].tools
    assert simulator.requests[1].tool_results[0].startswith(f"You have no tool named {name!r}")
    assert mission.swarms.count() == 1


def test_the_last_of_five_steps_asks_for_the_report(engine, simulator, files):
    simulator.play(lambda asked: call("report", summary="At last.") if asked.forced_tool else call("ls"))

    mission = engine.map(**files(1))

    assert [asked.forced_tool for asked in simulator.requests] == [None] * 4 + ["report"]
    assert "last step" in simulator.requests[-1].user_texts[-1]
    assert statuses(mission) == ["success"]


def test_a_spent_token_lease_makes_the_next_step_the_last(engine, simulator, files):
    simulator.play(call("ls").using(input_tokens=900))

    mission = engine.map(head=Head("thrifty", tools=("ls",), micro_tokens=1500), **files(1))

    assert len(simulator.requests) == 3
    assert mission.swarms.get().results.get().cause == "lease: tokens"


def test_failure_timeout_and_nonsense_touch_no_sibling(engine, simulator, files):
    started = {"choices": [{"index": 0, "delta": {"content": "Let me"}}]}
    trouble = {
        "doc0000.txt": fail(400, "Not for you"),
        "doc0001.txt": raw(started, 30),
        "doc0002.txt": call("report", "[1, 2"),
        "doc0003.txt": say("I would rather chat.\0"),
    }
    simulator.play(lambda asked: trouble.get(asked.target))

    mission = engine.map(head=Head("brisk", tools=("read",), micro_seconds=1), **files(6))

    assert mission.status == "partial"
    assert list(mission.swarms.get().results.values_list("status", "cause")) == [
        ("failed", "model: rejected"),
        ("incomplete", "lease: time"),
        ("incomplete", "lease: steps"),
        ("incomplete", "lease: steps"),
        ("success", ""),
        ("success", ""),
    ]


def test_a_number_that_could_be_read_two_ways_goes_back_to_the_model(engine, simulator):
    simulator.play(*(call("report", summary="Seen.", fields={"worth": worth}) for worth in ("1.000", "1000")))

    mission = engine.map(["a"], fields=["worth:number"])

    assert "thousands separator" in simulator.requests[1].tool_results[0]
    assert mission.swarms.get().results.get().fields == {"worth": 1000}


def test_duplicate_targets_keep_their_own_rows(engine, files):
    mission = engine.map(["doc0000.txt"] * 3, folder=files(1)["folder"])

    assert statuses(mission) == ["success"] * 3


def test_a_cut_off_deployment_is_never_run(engine, simulator, files):
    cut = call("deploy_micro_agents", objective="Go.", sub_missions=[{"target": "a"}]).using(truncated=True)
    simulator.play(parent_that(cut, say("Sorry.")))

    mission = engine.run(folder=files(1)["folder"])

    assert not mission.swarms.exists()
    assert "cut off" in simulator.requests[1].tool_results[0]


def test_targets_can_be_named_by_the_missions_list_or_an_earlier_swarm(engine, simulator, files):
    parent = parent_that(deploy(targets_from="mission"), deploy(targets_from="swarm 1 where worth >= 20"), say("Ok."))

    def model(asked):
        if not asked.is_micro:
            return parent(asked)
        return call("report", summary="Seen.", fields={"worth": int(asked.target[3:7]) * 10})

    simulator.play(model)

    mission = engine.run(fields=["worth:integer"], **files(4))

    assert [list(swarm.results.values_list("target", flat=True)) for swarm in mission.swarms.all()] == [
        ["doc0000.txt", "doc0001.txt", "doc0002.txt", "doc0003.txt"],
        ["doc0002.txt", "doc0003.txt"],
    ]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"targets_from": "*.pdf"}, "No file matches"),
        ({"targets_from": "mission"}, "no targets"),
        ({"targets_from": "swarm 7"}, "no swarm 7"),
        ({"targets_from": ""}, "Name the targets"),
        ({"sub_missions": [{"target": "a"}]}, "not both"),
        ({"objective": ""}, "Give an objective"),
        ({"head": "developer"}, "not one of your peers"),
    ],
)
def test_a_wrong_deployment_goes_back_to_the_model(engine, simulator, files, arguments, complaint):
    simulator.play(parent_that(deploy(**arguments), say("Sorry.")))

    mission = engine.run(head=Head("plain", tools=("deploy_micro_agents",)), folder=files(1)["folder"])

    assert complaint in simulator.requests[1].tool_results[0]
    assert not mission.swarms.exists()


def test_a_parent_does_not_wait_for_a_full_heavy_lane(engine, simulator, files, settings):
    settings.HYDRA_HEAVY_SLOTS = 2
    engine.restart()
    simulator.play(lambda asked: asyncio.sleep(60) if asked.is_micro else say("At once."))
    crowd = engine.launch(mode="map", **files(10))
    engine.until(lambda: simulator.active == 2)

    assert engine.run().answer == "At once."
    assert statuses(crowd).count("success") == 0


@pytest.mark.parametrize("target", [Target("long.txt"), Target("Acme", cells={"contract": "long.txt"})])
def test_a_large_target_is_split_and_merged(engine, simulator, tmp_path, target):
    lines = [f"Clause {number}: " + "the parties agree " * 5 for number in range(1, 2501)]
    (tmp_path / "long.txt").write_text("\n".join(lines))

    def model(asked):
        first, last = map(int, re.search(r"lines (\d+) to (\d+)", asked.user_texts[0]).groups())
        read = [int(number) for number in re.findall(r"Clause (\d+):", "".join(asked.tool_results))]
        if (offset := max(read, default=first - 1) + 1) <= last:
            return call("read", path="long.txt", offset=offset, limit=last - offset + 1)
        return call("report", summary="Read.", fields={"first": first})

    simulator.play(model)

    mission = engine.map([target], folder=tmp_path, fields=["first:integer"])

    finding = mission.swarms.get().results.get().finding
    parts = Run.objects.filter(role="micro").count()
    assert (finding.status, finding.coverage, parts) == ("success", 1, 3)
    assert len(finding.disagreements["first"]) == parts


def test_siblings_run_at_once_on_the_same_resources(engine, simulator, files, monkeypatch):
    seen, everyone = [], asyncio.Barrier(14)

    @tool(Note)
    async def meet(context, note):
        """Wait for the others."""
        seen.append(context)
        await everyone.wait()
        return Output("Met.")

    monkeypatch.setitem(TOOLS, "meet", meet)
    simulator.play(lambda asked: call("report", summary="Met.") if asked.step else call("meet", text="Hello."))

    mission = engine.map(head=Head("sociable", tools=("meet",)), **files(14))

    assert statuses(mission) == ["success"] * 14
    assert len({context.run_id for context in seen}) == 14
    assert len({id(context.resources) for context in seen}) == 1


@pytest.mark.parametrize("size", [14, 5000])
def test_the_parent_grows_by_under_1000_tokens_at_any_size(engine, simulator, size):
    def model(asked):
        if not asked.is_micro:
            return say("Done.") if asked.step else deploy(targets_from="mission")
        number, prose = int(asked.target), f"Contract {asked.target} renews by itself and has no cap on liability. " * 9
        found = {"fee": number * 1234.5, "party": f"Company {number}"}
        report = call("report", summary=prose, fields=found, leads=[{"claim": prose, "confidence": number % 10 / 10}])
        return fail(400, prose) if number % 7 == 0 else report

    simulator.play(model)

    engine.run(targets=map(str, range(size)), fields=["fee:number", "party:text"], budget_usd=100)

    (digest,) = next(asked.tool_results for asked in reversed(simulator.requests) if asked.tool_results)
    assert f"{size} targets" in digest
    # A harsh count: a token for every four letters, and for every other character but a space.
    assert len(re.findall(r"[A-Za-z]{1,4}|\S", digest)) < 1000
