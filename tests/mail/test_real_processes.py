"""Conversations through the commands: embedded on SQLite, and in a fleet on PostgreSQL and Redis."""

import asyncio
import json
import random
import re
import shlex
import shutil
from collections import Counter
from itertools import pairwise

import pytest

from tests.support.mail import by_name, mail, name_of, team
from tests.support.processes import ROOT
from tests.support.services import wait_until
from tests.support.simulator import call, default_model, say

DONE = say("Done.")
STORED = """
import json
from swarms.mail.models import Message
from swarms.models import Mission, Run
steps = [step for run in Run.objects.all() for step in run.history()]
print(json.dumps({
    "senders": [Run.objects.get(pk=m.origin.split(":")[0]).role for m in Message.objects.all()],
    "unread": Message.objects.filter(read=None).count(),
    "letters": [s.text for s in steps if getattr(s, "text", "").startswith("Mail from")],
    "spans": [(m.head_name, m.created.timestamp(), m.finished.timestamp()) for m in Mission.objects.reverse()],
}))
"""


@pytest.fixture(params=["hydra", "fleet"])
def installation(request, simulator):
    installation = request.getfixturevalue(request.param)
    installation.env |= simulator.env
    installation.home.mkdir(exist_ok=True)
    (installation.home / "hydra.json").write_text(json.dumps({"heads": team("scout", "analyst")}))
    return installation


def with_workers(installation):
    if "HYDRA_REDIS_URL" in installation.env:
        for _ in range(2):
            installation.start("worker")
        installation.python(
            "import time\nfrom swarms.models import Worker\nwhile Worker.objects.alive().count() < 2: time.sleep(0.1)"
        )
    return installation


def statuses(process):
    assert process.returncode == 0, process.err
    summary = json.loads(process.out)
    return [(each["head"], each["status"]) for each in (summary, *summary["related"])]


def test_two_heads_whose_swarms_fill_the_heavy_lane_mail_each_other_and_finish(hydra, simulator):
    (hydra.home / "hydra.json").write_text(json.dumps({"heads": team("scout", "analyst")}))
    deploy = call("deploy_micro_agents", objective="Look.", sub_missions=[{"target": f"t{n}"} for n in range(12)])
    in_lane, when_the_analyst_wrote, lane_is_full, analyst_wrote = [], [], asyncio.Event(), asyncio.Event()

    async def micro_agent(asked):
        in_lane.append(asked)
        if len(in_lane) == 4:
            lane_is_full.set()
        await analyst_wrote.wait()  # so the lane stays full unless mail gets past it
        in_lane.remove(asked)
        return call("report", summary="Seen.") if asked.step else mail("analyst", "From a micro-agent.")

    async def model(asked):
        if asked.is_micro:
            return await micro_agent(asked)
        if name_of(asked) == "scout":
            steps = [mail("analyst", "Start."), deploy, mail("analyst", "My leads.")]
        else:
            steps = [mail("scout", "Starting."), deploy, mail("scout", "My figures.")]
            await lane_is_full.wait()
            if asked.step == 1:
                when_the_analyst_wrote.append(len(in_lane))
                analyst_wrote.set()
        return steps[asked.step] if asked.step < 3 and "worked in this conversation" not in asked.text else DONE

    simulator.play(model)

    process = hydra.run("run", "Survey.", "--head", "scout", "--json", HYDRA_HEAVY_SLOTS=4, **simulator.env)

    assert {*statuses(process)} == {("scout", "succeeded"), ("analyst", "succeeded")}
    assert when_the_analyst_wrote == [4]
    micro = [asked for asked in simulator.requests if asked.is_micro]
    assert Counter(name_of(asked) for asked in micro if asked.step) == {"scout": 12, "analyst": 12}
    assert not any({"dispatch_message", "delegate"} & {*asked.tools} for asked in micro)
    stored = json.loads(hydra.python(STORED))
    assert (stored["senders"], stored["unread"], len(stored["letters"])) == (["parent"] * 4, 0, 4)


def racing(simulator):
    """The scout sends 200 messages in bursts, while the analyst ends each of its missions as soon as it can."""
    chance = random.Random(6)

    async def scout(asked):
        await asyncio.sleep(chance.uniform(0, 0.2))
        return [mail("analyst", f"#{asked.step * 8 + n}#") for n in range(8)] if asked.step < 25 else DONE

    simulator.play(by_name(scout=scout, analyst=DONE))


def assert_each_handled_once(installation, simulator):
    stored = json.loads(installation.python(STORED))
    assert [int(text.split("#")[1]) for text in sorted(stored["letters"], key=lambda t: int(t.split("#")[1]))] == [
        *range(200)
    ]
    seen = (text for asked in simulator.requests for text in asked.user_texts if text.startswith("Mail from"))
    assert len({re.search(r"#\d+#", text)[0] for text in seen}) == 200
    spans = [span for name, *span in stored["spans"] if name == "analyst"]
    assert len(spans) > 1, "no mission ended while mail was coming"
    assert all(before[1] <= after[0] for before, after in pairwise(spans))


def test_200_messages_raced_against_mission_endings_are_each_handled_once(installation, simulator):
    racing(simulator)

    process = with_workers(installation).run("run", "Write.", "--head", "scout", "--json")

    assert {status for _, status in statuses(process)} == {"succeeded"}
    assert_each_handled_once(installation, simulator)


def test_a_conversation_survives_being_killed(hydra, simulator):
    hydra.env |= simulator.env
    (hydra.home / "hydra.json").write_text(json.dumps({"heads": team("scout", "analyst")}))
    racing(simulator)
    process = hydra.start("run", "Write.", "--head", "scout")
    wait_until(lambda: any("#90#" in asked.text for asked in simulator.requests))
    process.kill()
    process.wait()

    resumed = hydra.run("resume", re.search(r"Mission (\w+)", process.err)[1], "--json")

    assert {status for _, status in statuses(resumed)} == {"succeeded"}
    assert_each_handled_once(hydra, simulator)


def test_the_example_runs_as_its_readme_says(hydra, simulator):
    example = ROOT / "examples" / "scout-and-analyst"
    shutil.copytree(example, hydra.project, dirs_exist_ok=True)

    def head(glob, peer, answer):
        def play(asked):
            if asked.is_micro:
                return default_model(asked)
            if "Mail from analyst" in asked.text:
                return say("The analyst has confirmed it.")
            deploy = call("deploy_micro_agents", objective="Look for short deliveries.", targets_from=glob)
            return [deploy, mail(peer, "Kelp Lane is short."), say(answer)][min(asked.step, 2)]

        return play

    simulator.play(by_name(scout=head("reports/*", "analyst", "Sent."), analyst=head("ledgers/*", "scout", "Checked.")))

    for line in re.findall(r"^\.\./\.\./hydra (.*)$", (example / "README.md").read_text(), re.MULTILINE):
        if line != "up":
            process = hydra.run(*shlex.split(line), **simulator.env)
            assert process.returncode == 0, process.err

    assert "The analyst has confirmed it." in process.out and "analyst: Checked." in process.out
    assert len({asked.target for asked in simulator.requests if asked.tool_results and asked.is_micro}) == 6
    assert any("2031-03-11,flour,40,34" in asked.text for asked in simulator.requests)
