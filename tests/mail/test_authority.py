"""Neither mail nor delegation gains a head authority without a person's approval."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from agents.heads.head import Authority, Head
from swarms.approvals.deciding import decide
from swarms.approvals.models import Approval
from swarms.mail.models import Message
from swarms.mail.peers import gains
from swarms.missions import control
from swarms.models import Mission, Run
from tests.support.mail import TOOLS, asked_of, by_name, mail, quiet, team
from tests.support.simulator import call, say

DONE = say("Done.")
STRONG = {"tools": [*TOOLS, "bash"]}


def pending(engine):
    return engine.until(Approval.objects.pending().first)


@pytest.mark.parametrize(
    ("peer", "gained"),
    [
        (Head("b", tools=("read", "bash")), ["Tools: bash"]),
        (Head("b", data_sources=("payroll",)), ["Data sources: payroll"]),
        (Head("b", keeps_notes=True), ["Notes that are kept for later missions"]),
        (Head("b", dir="/packages/b"), ["The files in /packages/b"]),
        (Head("b", authority=Authority(mutate="automatic")), ["Calls of level mutate: automatic, where a has ask"]),
        (Head("b", authority=Authority(mutate="prohibited"), max_steps=99), []),
    ],
)
def test_what_counts_as_a_gain(peer, gained):
    assert gains(Head("a", tools=("read",)), peer) == gained


names = st.sampled_from([(), ("x",), ("x", "y")])
authorities = st.builds(Authority, mutate=st.sampled_from(["automatic", "ask", "prohibited"]))
heads = st.builds(Head, st.just("h"), tools=names, dir=st.sampled_from(["", "p", "q"]), authority=authorities)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(heads, heads, heads)
def test_a_chain_that_gains_something_asks_at_one_of_its_links(first, second, third):
    assert not gains(first, third) or gains(first, second) or gains(second, third)


@pytest.mark.parametrize("verdict", ["approve", "deny"])
@pytest.mark.parametrize("answer", [mail("analyst", "Run it."), call("delegate", head="analyst", task="Run it.")])
def test_turning_to_a_stronger_head_asks_a_person(engine, simulator, head_files, answer, verdict):
    head_files.user(team("scout", "analyst", analyst=STRONG))
    simulator.play(by_name(scout=[answer, DONE]))
    engine.launch(head="scout")

    approval = pending(engine)
    assert "scout would gain:\n  - Tools: bash" in approval.preview and "> Run it." in approval.preview
    assert approval.each_time and Run.objects.count() == 1
    decide(approval, None, verdict)

    quiet()
    assert bool(asked_of(simulator, "analyst")) == (verdict == "approve")


def test_a_go_between_is_asked_about_in_its_turn(engine, simulator, head_files):
    head_files.user(team("scout", "analyst", "clerk", clerk=STRONG))
    simulator.play(
        by_name(
            scout=[call("delegate", head="analyst", task="Ask."), DONE],
            analyst=call("delegate", head="clerk", task="Go."),
        )
    )
    engine.launch(head="scout")

    assert pending(engine).head_name == "analyst" and not asked_of(simulator, "clerk")


def test_a_reply_does_not_ask_but_a_first_message_to_another_does(engine, simulator, head_files):
    head_files.user(team("scout", "analyst", "clerk", scout=STRONG, clerk=STRONG))

    def scout(asked):
        return DONE if asked.step or "Mail from" in asked.text else mail("analyst", "Mail from clerk")

    simulator.play(by_name(scout=scout, analyst=[mail("scout"), mail("clerk"), DONE]))
    engine.launch(head="scout")

    assert "for clerk" in pending(engine).preview
    assert [str(message) for message in Message.objects.all()] == ["scout to analyst", "analyst to scout"]


def test_a_reply_to_mail_that_came_during_the_mission_does_not_ask_again(engine, simulator, head_files, gate):
    head_files.user(team("scout", "analyst", analyst=STRONG))

    def analyst(asked):
        return DONE if asked.step or "Thanks." in asked.text else gate.then(mail("scout"))(asked)

    async def scout_waits(asked):
        gate.set()
        return await replied.then(DONE)(asked)

    replied = type(gate)()
    simulator.play(by_name(scout=[mail("analyst"), scout_waits, mail("analyst", "Thanks."), DONE], analyst=analyst))
    engine.launch(head="scout")
    decide(pending(engine), None, "approve")
    engine.until(lambda: Message.objects.count() == 2)
    replied.set()

    quiet()
    assert (Approval.objects.count(), Message.objects.count()) == (1, 3)


def test_a_head_that_was_widened_while_the_question_waited_is_asked_about_again(engine, simulator, head_files):
    head_files.user(team("scout", "analyst", analyst=STRONG))
    simulator.play(by_name(scout=[mail("analyst"), DONE]))
    mission = engine.launch(head="scout")
    engine.until(mission.jobs.filter(state="waiting").exists)

    head_files.user(team("scout", "analyst", analyst={"tools": [*TOOLS, "bash", "write"]}))
    decide(pending(engine), None, "approve")

    assert "bash, write" in pending(engine).preview and Mission.objects.count() == 1


@pytest.mark.parametrize("upset", ["restart", "pause", "stop"])
@pytest.mark.parametrize("answer", [mail("analyst"), call("delegate", head="analyst", task="Write it.")])
def test_a_peers_own_approval_outlasts_an_interruption(engine, simulator, head_files, answer, upset):
    writer = {"tools": [*TOOLS, "write"]}
    head_files.user(team("scout", "analyst", scout=writer, analyst=writer))
    simulator.play(by_name(scout=[answer, DONE], analyst=[call("write", path="a.txt", content="A"), DONE]))
    engine.launch(head="scout", folder=head_files.project)
    approval = pending(engine)

    if upset == "stop":
        control.stop(approval.mission)
        with pytest.raises(Refusal, match="already withdrawn"):
            decide(approval, None, "approve")
    else:
        engine.restart() if upset == "restart" else control.pause(approval.mission)
        decide(approval, None, "approve")
        control.resume(approval.mission)

    assert ("cancelled" in {mission.status for mission in quiet()}) == (upset == "stop")
    assert ((head_files.project / "a.txt").exists(), Approval.objects.count()) == (upset != "stop", 1)
