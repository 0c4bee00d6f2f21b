import csv
import json
import os
import pty
import signal
import subprocess
import sys
import zipfile

import pytest

from swarms.terminal.console import harmless
from tests.support.documents import pdf_of
from tests.support.processes import ROOT
from tests.support.services import wait_until
from tests.support.simulator import call, fail, say


@pytest.fixture
def hydra(hydra, simulator):
    hydra.env |= simulator.env
    for number in range(5):
        (hydra.project / f"{number}.txt").write_text(f"Worth {number} dollars.")
    return hydra


def statuses(process):
    return [result["status"] for result in json.loads(process.out)["swarms"][0]["results"]]


def test_map_prints_json_and_writes_the_table(hydra, simulator):
    (hydra.project / "in.csv").write_text("zip;file\n007;1.txt\n008;0.txt\n009;1.txt\n")
    done = hydra.run("map", "Sum up", "--targets", "in.csv", "--field", "worth:integer", "--out", "out.csv", "--json")
    assert done.returncode == 0, done.err
    mission = json.loads(done.out)
    assert [result["target"] for result in mission["swarms"][0]["results"]] == ["1.txt", "0.txt", "1.txt"]
    assert all(asked.is_micro for asked in simulator.requests)
    rows = csv.DictReader((hydra.project / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["zip"] for row in rows] == ["007", "008", "009"]
    (listed,) = json.loads(hydra.run("missions", "--json").out)
    assert (listed["id"], listed["head"], listed["status"]) == (mission["id"], "general", "succeeded")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--glob", "*.txt", "--out", "missing/out.csv"], "folder that exists"),
        (["--glob", "*.pdf"], "No file matches"),
        (["--targets", "in.csv", "--out", "./in.csv"], "would overwrite"),
        (["--glob", "0.txt", "1.txt"], "Put quotes around"),
    ],
)
def test_a_refusal_is_json_too_and_spends_nothing(hydra, simulator, arguments, cause):
    refused = hydra.run("map", "Sum up", "--json", *arguments)
    assert refused.returncode
    assert cause in json.loads(refused.out)["error"]
    assert not simulator.requests


def test_a_zip_is_previewed_without_a_launch(hydra, simulator):
    with zipfile.ZipFile(hydra.project / "in.zip", "w") as archive:
        archive.writestr("docs/a.txt", "A")
    shown = json.loads(hydra.run("map", "Sum up", "--workspace", "in.zip", "--glob", "**", "--preview", "--json").out)
    assert [target["target"] for target in shown["targets"]] == ["docs/a.txt"]
    assert not simulator.requests


def test_a_trial_is_resumed_and_its_failures_retried(hydra, simulator):
    simulator.play(lambda asked: fail(400, "No") if asked.target == "1.txt" else None)
    trial = hydra.run("map", "Sum up", "--glob", "*.txt", "--trial", "--json")
    mission = json.loads(trial.out)["id"]
    assert (trial.returncode, statuses(trial).count("pending")) == (1, 2)
    assert "Projected for the other 2" in trial.err

    rest = hydra.run("resume", mission, "--json")
    assert (rest.returncode, statuses(rest).count("failed")) == (1, 1)
    assert f"retry {mission}" in rest.err

    simulator.play(lambda asked: None)
    before = len(simulator.requests)
    assert hydra.run("retry", mission).returncode == 0
    assert {asked.target for asked in simulator.requests[before:]} == {"1.txt"}
    assert hydra.run("export", mission, "--out", "all.jsonl").returncode == 0
    assert len((hydra.project / "all.jsonl").read_text().splitlines()) == 5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_pauses_the_mission(hydra, simulator, number):
    simulator.latency = 60
    waiting = hydra.start("map", "Sum up", "--glob", "*.txt", "--json")
    wait_until(lambda: simulator.active)
    waiting.send_signal(number)
    assert waiting.wait(20) == 128 + number
    mission = json.loads(waiting.out)
    assert mission["status"] == "paused"
    assert f"resume {mission['id']}" in waiting.err
    simulator.latency = 0
    assert statuses(hydra.run("resume", mission["id"], "--json")) == ["success"] * 5


def test_a_second_command_takes_over_when_the_first_is_stopped(hydra, simulator):
    simulator.latency = 60
    first = hydra.start("map", "First", "--glob", "0.txt", "--json")
    wait_until(lambda: simulator.active == 1)
    second = hydra.start("map", "Second", "--glob", "1.txt", "--json")
    wait_until(lambda: simulator.active == 2)
    simulator.latency = 0
    hydra.run("stop", json.loads(hydra.run("missions", "--json").out)[-1]["id"])
    assert (first.wait(30), second.wait(30)) == (1, 0)
    assert (statuses(first), statuses(second)) == (["cancelled"], ["success"])


def test_in_a_fleet_the_command_runs_an_engine_only_if_no_worker_is_alive(fleet, simulator):
    arguments = ("run", "Hello", "--json")
    assert fleet.run(*arguments, **simulator.env).returncode == 0

    fleet.start("worker", **simulator.env)
    alive = "from swarms.models import Worker; print(Worker.objects.alive().count())"
    wait_until(lambda: fleet.python(alive) == "1")
    simulator.latency = 4
    waiting = fleet.start(*arguments, **simulator.env)
    wait_until(lambda: simulator.active)
    assert fleet.python(alive) == "1"
    assert waiting.wait(30) == 0


def test_model_text_cannot_drive_the_terminal(hydra, simulator):
    hostile = "a\x1b[2Jb\x1b]0;title\x07c\r\x9b1md[bold]"
    assert harmless(hostile) == "abcd[bold]"
    simulator.play(lambda asked: call("report", summary=hostile) if asked.is_micro else say(hostile))
    assert hydra.run("run", "Hello").out == "abcd[bold]\n"
    table = hydra.run("map", "Hello", "--glob", "0.txt").out
    assert "d[bold]" in table
    assert not {"\x1b", "\x9b", "\x07"} & set(table)


# A mission that waits for a person, and a feature's prompt that ends it with their answer.
ASKING = """
from django.core.management import call_command
from swarms.engine import hooks
from swarms.engine.lifecycle import end_mission
from swarms.engine.transactions import locked
from swarms.models import Job
from swarms.terminal import prompts

def wait_for_person(mission):
    Job.objects.create(mission=mission, kind="ask", key="1", state="waiting", for_person=True, reason="May I?")

def prompt(mission):
    answer = prompts.ask("May I?")
    with locked(mission.pk) as mission:
        end_mission(mission, mission.Status.SUCCEEDED, answer)
    return True

hooks.LAUNCHING.append(wait_for_person)
prompts.PROMPTS.append(prompt)
call_command("run", "Hello")
"""


def test_with_nobody_to_ask_the_mission_pauses_and_says_why(hydra, simulator):
    simulator.latency = 60
    asked = hydra.run("shell", "--no-imports", "--command", ASKING)
    assert asked.returncode == 1
    assert "nobody answered at the terminal: May I?" in asked.err


def test_at_a_terminal_the_person_is_asked(hydra, simulator):
    simulator.latency = 60
    ours, theirs = pty.openpty()
    os.write(ours, b"yes please\n")
    command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "--command", ASKING]
    place = {"cwd": hydra.project, "env": os.environ | hydra.env}
    try:
        out = subprocess.check_output(command, stdin=theirs, stderr=theirs, timeout=30, **place)
    finally:
        os.close(ours)
        os.close(theirs)
    assert out == b"yes please\n"


def test_out_keeps_every_swarm(hydra, simulator):
    def model(asked):
        if asked.is_micro:
            return call("report", summary="Fine.")
        done = len(asked.tool_results)
        return call("deploy_micro_agents", objective="Look.", targets_from=f"{done}.txt") if done < 2 else say("Done.")

    simulator.play(model)
    mission = json.loads(hydra.run("run", "Look twice", "--out", "out.jsonl", "--json").out)["id"]
    written = {path.name: json.loads(path.read_text())["target"] for path in hydra.project.glob("*.jsonl")}
    assert written == {f"out-{mission}-1.jsonl": "0.txt", "out.jsonl": "1.txt"}


@pytest.mark.parametrize("command", ["run", "map"])
def test_a_wrong_heads_file_is_named(hydra, command):
    (hydra.project / "hydra.json").write_text('{"heads": {"general": {"tools": 5}}}')
    assert "hydra.json" in hydra.run(command, "Look", "--glob", "0.txt", "--preview").err


def test_a_dropped_parameter_and_an_unread_target_are_told(hydra, simulator):
    (hydra.project / "hydra.json").write_text('{"heads": {"general": {"temperature": 0.2}}}')
    refusal = fail(400, "Unsupported parameter: 'temperature' is not supported with this model.")
    simulator.play(lambda asked: refusal if "temperature" in asked.body else call("report", summary="Guessed."))
    done = hydra.run("map", "Sum up", "--glob", "*.txt")
    assert done.err.count("does not accept a temperature") == 1
    assert "in 5 rows, the agent reported without reading" in done.err
    assert "success (0% read)" in done.out


def test_a_retry_is_suggested_only_where_it_can_help(hydra, simulator):
    from PIL import Image

    (hydra.project / "photo.pdf").write_bytes(pdf_of("Some words.", Image.linear_gradient("L")))
    done = hydra.run("map", "Sum up", "--glob", "*.pdf")
    assert "partial" in done.err
    assert " retry " not in done.err
    simulator.play(fail(400, "No"), None)
    assert " retry " in hydra.run("map", "Sum up", "--glob", "*.txt").err


def test_the_suggested_budget_lets_the_mission_finish(hydra):
    paused = hydra.run("map", "Sum up", "--glob", "*.txt", "--budget", "0.00001")
    suggested = paused.err.partition("Carry on with: ./hydra ")[2].split()
    assert statuses(hydra.run(*suggested, "--json")) == ["success"] * 5
