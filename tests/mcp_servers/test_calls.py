import asyncio
import os
import re
import signal

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.heads.head import Head
from agents.mcp_servers import connections
from agents.mcp_servers.models import McpServer, tool_name
from agents.tools.catalog import all_tools
from tests.support.services import wait_until
from tests.support.simulator import call, say
from tests.support.sources import use_tool

PID = tool_name("sample", "process.id")


def use(name, output_limit=50_000, **arguments):
    tool = all_tools()[tool_name("sample", name)]
    return asyncio.run(use_tool(tool, arguments, output_limit=output_limit))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_calls_errors_secrets_and_long_output(transport, request, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hydras-own-key")
    request.getfixturevalue(transport)

    assert use("echo", text="hé", times="2").text == "héhé"
    assert use("echo").is_error
    long = use("echo", output_limit=1000, text="x", times=300_000).text
    assert len(long) < 1100 and "300,000 characters" in long
    seen = use("surroundings").text
    assert "open sesame" in seen and "hydras-own-key" not in seen and "HYDRA_HOME" not in seen


def test_only_the_admins_mark_gives_a_swarm_a_tool_and_it_shares_one_process(stdio, engine, simulator):
    def model(asked):
        return call("report", summary=asked.tool_results[0]) if asked.tool_results else call(PID)

    assert all_tools()["sample__echo"].level == "mutate"  # although the server says that it only reads
    stdio.tools.filter(name="process.id").update(level="read")
    simulator.play(model)

    mission = engine.map([str(number) for number in range(60)], head=Head("user", tools=("sample__echo", PID)))

    assert simulator.requests[0].tools == [PID, "report"]
    (pid,) = set(mission.swarms.get().results.values_list("summary", flat=True))
    assert psutil.pid_exists(int(pid))


def test_an_unmarked_tool_asks_a_person(stdio, engine, simulator):
    simulator.play(call("sample__echo", text="hello"), say("Done."))
    mission = engine.launch(head=Head("user", tools=("sample__echo",)))
    approval = engine.until(mission.approvals.first)
    assert approval.level == "mutate" and "hello" in approval.preview


def test_a_changed_definition_loses_its_read_only_mark_but_not_a_destructive_one(stdio):
    stdio.tools.filter(name="echo").update(level="read")
    stdio.tools.filter(name="crash").update(level="destructive")
    given_earlier = all_tools()["sample__echo"]
    for name in ("echo", "crash"):
        asyncio.run(use_tool(all_tools()["sample__redefine"], {"name": name}))
    use("process.id")  # a call that may change things checks the definitions first

    assert "has changed" in asyncio.run(use_tool(given_earlier, {"text": "a"})).text
    assert (all_tools()["sample__echo"].level, all_tools()["sample__crash"].level) == ("mutate", "destructive")


@pytest.mark.parametrize("level", ["read", "mutate"])
def test_it_reconnects_after_the_process_dies(stdio, level):
    stdio.tools.update(level=level)
    first = int(use("process.id").text)
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: has_ended(first))
    assert int(use("process.id").text) != first


def test_it_reconnects_after_an_http_server_restarts(http, http_sample):
    first = int(use("process.id").text)
    http_sample.stop()
    assert "not available" in use("process.id").text
    http_sample.start()
    assert int(use("process.id").text) != first


def test_a_change_that_was_cut_off_is_not_sent_again(stdio, tmp_path):
    assert "may or may not" in use("crash", log=str(tmp_path / "log")).text
    assert (tmp_path / "log").read_text() == "called\n"


@pytest.mark.parametrize("why", ["idle", "edited"])
def test_closing_leaves_no_process(stdio, monkeypatch, why):
    pids = [int(use(name).text) for name in ("process.id", "start_child")]
    if why == "idle":
        monkeypatch.setattr(connections, "IDLE_SECONDS", 0)
    else:
        McpServer.objects.update(environment="TOKEN=new")
    wait_until(lambda: all(map(has_ended, pids)), 20)


def test_a_killed_hydra_leaves_no_process_even_one_that_ignores_its_input(hydra):
    code = """if True:
        from agents.mcp_servers import hub, models
        hub.list_tools(models.McpServer.objects.create(name="deaf", command="sleep 100"))
    """
    process = hydra.start("shell", "--no-imports", "--command", code)
    family = psutil.Process(process.pid).children
    deaf = wait_until(lambda: [child for child in family(True) if not has_ended(child.pid) and is_deaf(child)])
    process.kill()
    process.wait()
    wait_until(lambda: has_ended(deaf[0].pid), 20)


def is_deaf(process):
    return process.as_dict(["cmdline"])["cmdline"] == ["sleep", "100"]


def test_names_suit_every_provider_and_stay_apart():
    @settings(derandomize=True, max_examples=100, deadline=None)
    @given(st.text(max_size=80))
    def check(name):
        names = {tool_name("s" * 24, name + ending) for ending in "._/"}
        assert len(names) == 3 and all(re.fullmatch(r"[a-z][\w-]{0,63}", each, re.ASCII) for each in names)

    check()
