"""Crashes and signals with no Redis, where one process at a time holds the engine."""

import json
import signal

import pytest

from tests.support.dashboard import start_up
from tests.support.rig import kill, sender


def test_up_carries_on_by_itself_after_kill_9(alone):
    alone.hold_reports(after=10)
    up, _ = start_up(alone.hydra)
    alone.launch(30)
    alone.wait_until_held(10)
    kill(up)
    repeated = alone.mark()
    alone.release()
    start_up(alone.hydra)

    alone.assert_whole(30)
    assert not repeated()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_map_that_was_cut_short_is_finished_by_resume(alone, number):
    alone.hold_reports(after=10)
    command = alone.start_map(60)
    alone.wait_until_held(10)
    command.send_signal(number)
    command.wait(60)
    if number != signal.SIGKILL:
        assert (command.returncode, json.loads(command.out)["status"]) == (128 + number, "paused")
        alone.assert_nothing_held()
    repeated = alone.mark()
    alone.release()
    [(mission,)] = alone.rows("SELECT id FROM swarms_mission")

    assert alone.hydra.run("resume", mission).returncode == 0
    alone.assert_whole(60)
    assert not repeated()


def test_a_second_map_takes_over_the_engine_when_the_first_ends(alone):
    alone.hold_reports()
    first = alone.start_map(3, name="first")
    alone.wait_until_held(3)
    second = alone.start_map(5, name="second")
    alone.wait_until_held(8)
    assert set(map(sender, alone.simulator.requests)) == {"first"}
    repeated = alone.mark()
    alone.holds = lambda asked: asked.target.startswith("second") and sender(asked) == "first"

    assert (first.wait(60), second.wait(60)) == (0, 0)
    alone.assert_whole(8)
    assert not repeated()
