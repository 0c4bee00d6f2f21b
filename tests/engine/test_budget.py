import pytest

from agents.errors import Refusal
from agents.heads.head import Head
from swarms.missions import control
from tests.support.simulator import call, raw

# gpt-4o-mini charges $0.60 a million for output, so each of these replies costs a little over $0.0024.
LONG_REPORT = call("report", summary="Seen.").using(output_tokens=4096)
TARGETS = [f"t{number}" for number in range(40)]
BARE = Head("bare")


def test_parallel_calls_stop_at_the_cap_and_go_on_once_it_is_raised(engine, simulator):
    simulator.play(LONG_REPORT)
    simulator.latency = 0.05

    mission = engine.map(TARGETS, head=BARE, budget_usd=0.05)

    assert (mission.status, mission.paused_for) == ("paused", "budget")
    assert 0.05 - 0.004 < mission.cost_usd <= 0.05
    assert mission.budget.spent_usd == pytest.approx(mission.cost_usd)
    assert len(simulator.requests) == mission.calls
    control.resume(mission, budget_usd=1)
    assert engine.wait(mission).status == "succeeded"
    assert len(simulator.requests) == 40


def test_calls_wait_for_reservations_instead_of_pausing(engine, simulator):
    simulator.play(call("report", summary="Seen."))

    mission = engine.map(TARGETS, head=BARE, budget_usd=0.01)  # the worst case of three calls

    assert mission.status == "succeeded"
    assert simulator.peak <= 3


def test_missions_that_share_a_budget_share_its_cap(engine, simulator):
    simulator.play(LONG_REPORT)
    simulator.latency = 0.05
    first = engine.launch(mode="map", targets=TARGETS, head=BARE, budget_usd=0.05)
    second = engine.launch(mode="map", targets=TARGETS, head=BARE, shared_budget=first.budget)

    assert engine.wait(first).paused_for == engine.wait(second).paused_for == "budget"
    assert 0.05 - 0.004 < first.cost_usd + second.cost_usd <= 0.05


def test_tokens_are_the_budget_where_the_price_is_unknown(engine, simulator):
    simulator.play(LONG_REPORT)

    mission = engine.map(TARGETS, head=BARE, model="openai/home-made", budget_tokens=30_000)

    assert mission.paused_for == "budget"
    assert 20_000 < mission.input_tokens + mission.output_tokens <= 30_000
    assert mission.usage["cost_usd"] is None


@pytest.mark.parametrize("amount", [0, -1, float("nan"), float("inf")])
def test_a_budget_is_a_number_above_zero(engine, amount):
    with pytest.raises(Refusal, match="above zero"):
        engine.launch(budget_usd=amount)


def test_replies_that_break_off_are_paid_for_and_stop_at_the_cap(engine, simulator):
    written = {"choices": [{"delta": {"content": "word" * 4096}}]}
    simulator.play(raw(written, 0.05, drop=True))

    mission = engine.map(TARGETS[:4], head=BARE, budget_usd=0.02)

    assert (mission.paused_for, mission.calls) == ("budget", 0)
    assert len(simulator.requests) * 0.0024 < mission.budget.spent_usd <= 0.02


def test_a_reply_that_a_pause_cuts_off_is_paid_for(engine, simulator):
    simulator.play(raw({"choices": [{"delta": {"content": "word" * 4096}}]}, 60))
    mission = engine.launch(head=BARE)
    engine.until(lambda: any(run.live for claim in [*engine.running.working] for run in [*claim.journals.values()]))

    control.pause(mission)

    assert 0.0024 < engine.wait(mission).budget.spent_usd < 0.003
