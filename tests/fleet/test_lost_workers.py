"""A worker dies, freezes or is told to stop, and another finishes its work."""

import signal

import pytest

from tests.support.rig import kill, sender
from tests.support.services import wait_until


@pytest.fixture
def victim(rig):
    """A worker in the middle of a swarm."""
    rig.hold_reports(after=5)
    worker = rig.start_worker("victim")
    rig.launch(15)
    rig.wait_until_held(10)
    wait_until(lambda: rig.count("swarms_result WHERE status = 'success'") == 5)
    return worker


def test_a_killed_workers_swarm_moves_on_and_its_slots_come_back(rig, victim):
    kill(victim)
    repeated = rig.mark()
    rig.start_worker("heir", HYDRA_HEAVY_SLOTS=10)
    wait_until(lambda: sum(sender(asked) == "heir" for asked in rig.simulator.requests) == 10)
    rig.release()

    rig.assert_whole(15)
    assert not repeated()


def test_a_signal_hands_work_back_before_the_worker_ends(rig, victim):
    victim.terminate()
    assert (victim.wait(60), victim.err) == (0, "")
    rig.assert_nothing_held()
    assert not rig.count("swarms_worker")
    repeated = rig.mark()
    rig.release()
    rig.start_worker("heir")

    rig.assert_whole(15)
    assert not repeated()


def freeze_between_transactions(rig, worker):
    worker.send_signal(signal.SIGSTOP)
    rig.change("UPDATE swarms_job SET due = 0")  # rather than wait for the lease to run out, as the other cases do


def freeze_holding_the_missions_lock(rig, worker):
    with rig.connect() as connection:
        connection.execute("SELECT 1 FROM swarms_job FOR UPDATE")
        wait_until(lambda: rig.count("pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'UPDATE%job%'"))
        worker.send_signal(signal.SIGSTOP)
    assert not rig.count("(SELECT 1 FROM swarms_budget FOR UPDATE SKIP LOCKED) unlocked")


@pytest.mark.parametrize("freeze", [freeze_between_transactions, freeze_holding_the_missions_lock])
def test_a_frozen_worker_wakes_to_its_replies_and_stores_none(rig, victim, freeze):
    freeze(rig, victim)
    rig.holds = lambda asked: sender(asked) == "heir"
    heir = rig.start_worker("heir")
    wait_until(lambda: rig.jobs_of(heir))
    [(seen,)] = rig.rows(f"SELECT seen FROM swarms_worker WHERE name LIKE '%:{victim.pid}:%'")
    victim.send_signal(signal.SIGCONT)
    wait_until(lambda: rig.count(f"swarms_worker WHERE name LIKE '%:{victim.pid}:%' AND seen > {seen} AND jobs = 0"))
    rig.release()

    rig.assert_whole(15)
    assert rig.count("swarms_result WHERE summary LIKE '% for heir'") == 10
    assert "Traceback" not in victim.err
