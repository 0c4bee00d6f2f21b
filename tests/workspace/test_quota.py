"""A sandboxed command's memory, processes and files are limited. The limits are lowered here."""

import asyncio

import pytest

from agents.documents.files import MB
from agents.workspace.shell import quota

HOLD_30_MB = "head -c 30M /dev/zero | tail -c 30M | sleep {seconds}"


async def test_memory_is_summed_over_a_commands_own_processes(desk, any_bubblewrap, monkeypatch):
    monkeypatch.setattr(quota, "MEMORY_BYTES", 80 * MB)
    alone = (desk.text("bash", command=HOLD_30_MB.format(seconds=1)) for _ in range(4))
    assert set(await asyncio.gather(*alone)) == {"[No output.]"}
    together = f"touch half; for n in 1 2 3 4; do {HOLD_30_MB.format(seconds=30)} & done; wait"
    assert "killed: it used more than 80 MB of memory" in await desk.refusal("bash", command=together)
    assert not list(desk.root.iterdir())


async def test_memory_that_forks_share_counts_once(desk, sandbox, monkeypatch):
    monkeypatch.setattr(quota, "MEMORY_BYTES", 80 * MB)
    forks = "held=$(head -c 10M /dev/zero | tr '\\0' x); for n in $(seq 12); do (sleep 1; true) & done; wait"
    assert await desk.text("bash", command=forks) == "[No output.]"


async def test_processes_are_counted_even_once_detached(desk, sandbox, monkeypatch):
    monkeypatch.setattr(quota, "TASKS", 20)
    desk.rank = "MICRO"
    start = "for n in $(seq {}); do (setsid sleep 30 &); done; sleep {}"
    assert await desk.text("bash", command=start.format(10, 0.5)) == "[No output.]"
    assert "killed: it ran more than 20 processes" in await desk.refusal("bash", command=start.format(30, 30))


@pytest.mark.parametrize(
    "command",
    [
        "for n in $(seq 100); do head -c 1M /dev/zero > $n; sleep 0.02; done; echo unhindered",
        "truncate -s 3M sparse too",  # they take no room until they are copied
    ],
)
async def test_a_command_that_writes_too_much_changes_nothing(desk, overlay, monkeypatch, command):
    monkeypatch.setattr(quota, "WRITTEN_BYTES", 4 * MB)
    text = await desk.refusal("bash", command=command)
    assert "killed: it wrote more than 4 MB" in text and "unhindered" not in text
    assert not list(desk.root.iterdir())


async def test_no_one_file_passes_the_limit(desk, overlay, monkeypatch):
    monkeypatch.setattr(quota, "WRITTEN_BYTES", 4 * MB)
    assert "File size limit exceeded" in await desk.text("bash", command="truncate -s 5M large; true")


async def test_a_command_is_first_to_go_when_memory_runs_out_and_cannot_reach_its_report(desk, sandbox):
    assert await desk.text("bash", command="cat /proc/1/oom_score_adj; ls /proc/1/fd") == "1000\n0\n1\n2"
