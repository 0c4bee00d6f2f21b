import asyncio
import os
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from agents.workspace.shell import bubblewrap, process
from agents.workspace.shell.sandbox import Sandbox
from tests.support.services import wait_until


@pytest.fixture(params=["sandboxed", "unconfined"])
def either_way(request, monkeypatch):
    if request.param == "sandboxed":
        request.getfixturevalue("overlay")
    else:
        monkeypatch.setattr(bubblewrap, "is_available", lambda: False)


def is_running(name):
    return any(each.info["cmdline"][:1] == [name] for each in psutil.process_iter(["cmdline"], ad_value=[]))


async def test_output_and_exit_code_are_shown_but_are_no_evidence(desk, either_way, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "MARKER")
    desk.put({"a.txt": "out\n"})
    message = await desk.call("bash", command="cat a.txt; echo err$OPENAI_API_KEY >&2; exit 3")
    assert (message.text, message.passages) == ("out\nerr\n[Exit code 3.]", ())


async def test_only_the_end_of_long_output_is_shown(desk, either_way):
    lines = (await desk.text("bash", command="seq 100000")).split("\n")
    assert (len(lines), lines[-1]) == (2001, "100000")
    desk.output_limit = 1000
    assert len(await desk.text("bash", command="seq 100000")) <= 1000
    assert "more than 64 MB" in await desk.refusal("bash", command="yes")


@pytest.mark.parametrize("ending", ["timeout", "cancel", "exit"])
async def test_no_process_outlives_its_command(desk, either_way, ending):
    name = uuid.uuid4().hex
    command = f"(exec -a {name} sleep 60) & echo begun; sleep {1.5 if ending == 'exit' else 60}"
    call = asyncio.create_task(desk.call("bash", command=command, timeout=1.5 if ending == "timeout" else 60))
    await asyncio.to_thread(wait_until, lambda: is_running(name))
    if ending == "cancel":
        call.cancel()
    (message,) = await asyncio.gather(call, return_exceptions=True)
    if ending == "timeout":
        assert message.is_error and message.text.startswith("begun\n[The command was killed: it timed out")
    wait_until(lambda: not is_running(name))
    assert not list(desk.home.glob("cache/shell-*"))


async def test_the_sandbox_reaches_no_server_and_no_pipe(desk, sandbox):
    os.mkfifo(desk.root / "pipe")
    with socket.create_server(("127.0.0.1", 0)) as server:
        text = await desk.text("bash", command=f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}; cat pipe")
    assert "Connection refused" in text and "pipe: Permission denied" in text


@pytest.mark.parametrize(
    "limited", [{"rank": "MICRO"}, {"rank": "COORDINATOR"}, {"mutate": "prohibited"}, {"tools": ("read", "bash")}]
)
async def test_an_agent_that_cannot_write_gets_a_read_only_shell_without_asking(desk, sandbox, limited):
    vars(desk).update({"mutate": "ask"} | limited)
    assert "Read-only file system" in await desk.text("bash", command="touch /tmp/scratch && touch new")
    assert (desk.asked, list(desk.root.iterdir())) == ([], [])


async def test_a_writers_changes_reach_the_workspace(desk, any_bubblewrap):
    desk.mutate = "ask"
    desk.put(dict.fromkeys(["edit", "gone", "old/a", "fresh/a", "swap/a", "same/a"], "1\n"))
    command = """sed -i s/1/2/ edit; chmod 755 edit; rm gone; mv old new; rm -r fresh swap; mkdir fresh
        echo 3 > fresh/b; echo 4 > swap; echo 5 > same/b; ln -s edit link"""
    assert await desk.text("bash", command=command) == "[No output.]"
    files = {name: (desk.root / name).read_text().strip() for name in desk.folder.walk()}
    assert files == {"edit": "2", "link": "2", "new/a": "1", "fresh/b": "3", "swap": "4", "same/a": "1", "same/b": "5"}
    assert os.access(desk.root / "edit", os.X_OK) and (desk.root / "link").is_symlink()
    assert [asked.level for asked in desk.asked] == ["mutate"]


async def test_a_command_keeps_its_account_and_has_no_privilege_in_a_folder_of_any_name(desk, any_bubblewrap):
    desk.root = desk.root / "Q1, 'final': $x"
    desk.home = desk.home / "Ann's data, too"
    desk.root.mkdir()
    await desk.text("bash", command="(id -u; grep CapEff /proc/self/status) > who")
    assert (desk.root / "who").read_text().split() == [str(os.getuid()), "CapEff:", "0" * 16]


async def test_a_killed_command_changes_nothing(desk, overlay):
    assert "None of its changes" in await desk.refusal("bash", command="touch half; sleep 60", timeout=0.3)
    assert not list(desk.root.iterdir())


async def test_a_command_cannot_write_or_create_hydra_json_or_git(desk, any_bubblewrap):
    desk.put({".git/HEAD": "1", "app/hydra.json": "1", "conf/heads.json": "1"})
    (desk.root / "hydra.json").symlink_to("conf/heads.json")
    command = """echo 2 | tee .git/HEAD .git/new app/hydra.json hydra.json; rm -rf .git app; rm hydra.json
        mkdir -p sub/.Git; echo 2 | tee sub/.Git/HEAD sub/HYDRA.json sub/kept; mv conf other; ln -s sub conf"""
    assert "Not kept: hydra.json" in await desk.text("bash", command=command)
    assert {(desk.root / name).read_text() for name in (".git/HEAD", "app/hydra.json", "hydra.json")} == {"1"}
    assert [path.name for folder in ("sub", ".git") for path in (desk.root / folder).iterdir()] == ["kept", "HEAD"]


async def test_without_overlays_the_shell_is_read_only_and_says_so(desk, sandbox, monkeypatch):
    monkeypatch.setattr(Sandbox, "_can_layer", lambda self: False)
    assert "cannot make an overlay" in await desk.text("bash", command="touch new")
    assert not list(desk.root.iterdir())


async def test_without_a_sandbox_every_command_asks_and_micro_agents_get_none(desk, monkeypatch):
    monkeypatch.setattr(bubblewrap, "is_available", lambda: False)
    desk.tools = ("bash",)
    await desk.text("bash", command="true")
    (asked,) = desk.asked
    assert (asked.level, asked.always_asks) == ("mutate", True)
    desk.rank = "MICRO"
    assert not desk.toolbox.tools


async def test_commands_take_turns_and_one_cancelled_in_the_queue_never_runs(desk, either_way, monkeypatch):
    monkeypatch.setattr(process, "_threads", ThreadPoolExecutor(1))
    calls = [asyncio.create_task(desk.call("bash", command=f"touch {name}; sleep 1")) for name in "abc"]
    await asyncio.to_thread(wait_until, lambda: process._threads._work_queue.qsize() == 2)
    calls.pop().cancel()
    assert max(message.timing.queued for message in await asyncio.gather(*calls)) >= 0.9
    assert sorted(path.name for path in desk.root.iterdir()) == ["a", "b"]
