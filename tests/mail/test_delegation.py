import pytest

from swarms.mail import delegating
from swarms.missions import control
from swarms.models import Job, Mission, Run
from tests.support.mail import asked_of, by_name, name_of, team
from tests.support.simulator import call, fail, say

pytestmark = pytest.mark.usefixtures("pair")

DONE = say("Done.")


def delegate(head, task="Count them.", **options):
    return call("delegate", head=head, task=task, **options)


def delegates():
    return Run.objects.filter(role="delegate")


def is_parked(run_id):
    return Job.objects.filter(key=run_id, state="waiting").exists()


def test_a_delegate_starts_fresh_and_its_answer_is_bounded(engine, simulator):
    simulator.play(by_name(scout=[delegate("analyst"), DONE], analyst=say("Twelve. " * 2000)))

    mission = engine.run("A private goal.", head="scout")

    (child,), result = asked_of(simulator, "analyst"), asked_of(simulator, "scout")[-1].tool_results[0]
    assert "> Count them." in child.text and "private" not in child.text and "dispatch_message" not in child.tools
    assert "> Twelve." in result and len(result) < 8200
    assert (mission.status, mission.calls, Mission.objects.count()) == ("succeeded", 3, 1)
    assert delegates().get().head_snapshot["name"] == "analyst"


def test_a_failed_delegate_is_an_error_that_its_caller_outlives(engine, simulator):
    simulator.play(by_name(scout=[delegate("analyst"), DONE], analyst=fail(400, "No such luck.")))

    assert engine.run(head="scout").status == "succeeded"
    assert "analyst did not finish" in asked_of(simulator, "scout")[-1].tool_results[0]


def test_without_waiting_the_answer_comes_as_mail_even_across_a_restart(engine, simulator, gate):
    scout = [delegate("analyst", wait=False), say("Asked."), say("Got it.")]
    simulator.play(by_name(scout=scout, analyst=gate.then(say("Twelve."))))
    mission = engine.launch(head="scout")
    engine.until(lambda: is_parked(mission.pk))

    engine.restart()
    gate.set()

    assert engine.wait(mission).answer == "Got it."
    assert asked_of(simulator, "scout")[-1].text.count("> Twelve.") == 1 and delegates().count() == 1


def test_a_delegate_does_not_end_before_it_has_read_its_own_delegates_answer(engine, simulator, gate, head_files):
    head_files.user(team("scout", "analyst", "clerk"))
    analyst = [delegate("clerk", wait=False), say("Asked."), say("It is twelve.")]
    simulator.play(by_name(scout=[delegate("analyst"), DONE], analyst=analyst, clerk=gate.then(say("Twelve."))))
    mission = engine.launch(head="scout")
    engine.until(lambda: is_parked(f"{mission.pk}.delegate1"))

    gate.set()

    engine.wait(mission)
    assert "> It is twelve." in asked_of(simulator, "scout")[-1].tool_results[0]


def test_an_answer_whose_caller_failed_goes_to_the_run_above(engine, simulator, gate, head_files):
    head_files.user(team("scout", "analyst", "clerk"))
    analyst = [delegate("clerk", wait=False), fail(400)]
    simulator.play(by_name(scout=[delegate("analyst"), DONE], analyst=analyst, clerk=gate.then(say("Twelve."))))
    mission = engine.launch(head="scout")
    engine.until(delegates().filter(status="failed").exists)

    gate.set()

    engine.wait(mission)
    assert "> Twelve." in asked_of(simulator, "scout")[-1].user_texts[-1]


def test_heads_that_delegate_to_each_other_reach_the_depth_limit_and_finish(engine, simulator):
    other = {"scout": "analyst", "analyst": "scout"}
    simulator.play(lambda asked: DONE if asked.step else delegate(other[name_of(asked)]))

    assert engine.run(head="scout").status == "succeeded"
    assert delegates().filter(status="done").count() == 3
    assert sum("only 3 levels deep" in asked.text for asked in simulator.requests) == 1


def test_a_mission_has_only_so_many_delegates(engine, simulator, monkeypatch):
    monkeypatch.setattr(delegating, "MAX_DELEGATES", 2)
    simulator.play(by_name(scout=[[delegate("analyst")] * 3, DONE]))

    engine.run(head="scout")

    assert delegates().count() == 2 and "at most 2 delegates" in asked_of(simulator, "scout")[-1].tool_results[2]


def test_a_stop_reaches_a_delegates_swarm_and_a_follow_up_is_told(engine, simulator, gate):
    def analyst(asked):
        deploy = call("deploy_micro_agents", objective="Look.", sub_missions=[{"target": "a"}])
        return gate.then(DONE)(asked) if asked.is_micro else deploy

    simulator.play(by_name(scout=[delegate("analyst"), DONE], analyst=analyst))
    mission = engine.launch(head="scout")
    engine.until(lambda: gate.reached)

    control.stop(mission)

    assert {*mission.runs.values_list("status", flat=True)} == {"cancelled"}
    engine.until(lambda: not simulator.active)
    control.steer(mission, "What happened?")
    engine.wait(mission)
    assert "It was stopped." in asked_of(simulator, "scout")[-1].tool_results[0]


def test_a_delegate_spends_its_missions_budget(engine, simulator):
    costly = call("write_note", text="Hm.").using(output_tokens=10**6)
    simulator.play(by_name(scout=delegate("analyst"), analyst=costly))

    assert engine.run(head="scout", budget_usd=0.05, budget_tokens=50_000).paused_for == "budget"
    assert len(simulator.requests) == 2
