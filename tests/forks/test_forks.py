"""Forks, the one review of their family, lessons and notes."""

import asyncio
import json

import pytest

from agents.errors import Refusal
from agents.heads.head import Head
from swarms.forks.forking import fork
from swarms.memory.models import MAX_NOTES, Lesson, Notebook, Review
from swarms.missions import control
from swarms.models import LeadRow
from tests.support.browser import assert_accessible
from tests.support.services import wait_until
from tests.support.simulator import call, fail, say

LESSON = "Skip files that cannot be read."


def valuer(asked):
    """Values each file, of which doc0000 always fails. A goal that says "again" deploys a second swarm."""
    if "propose_lessons" in asked.tools:
        return call("propose_lessons", lessons=[{"text": LESSON}, {"text": "Be lucky.", "head": "nobody"}])
    if asked.is_micro:
        worth = 2 if "again" in asked.system and asked.target == "doc0002.txt" else 1
        found = call(
            "report", summary="Seen.", fields={"worth": worth}, leads=[{"claim": asked.target, "confidence": 1}]
        )
        return fail(400, "Cannot") if asked.target == "doc0000.txt" else found
    if "stumble" in asked.text and "ls" not in asked.called:
        return call("ls", path="../..")
    if asked.called.count("deploy_micro_agents") < 1 + ("again" in asked.user_texts[-1]):
        return call("deploy_micro_agents", objective="Value it.", targets_from="*.txt", fields=["worth:integer"])
    return say(f"Answer to: {asked.user_texts[-1].splitlines()[-1]}")


def reviews_asked(simulator):
    return [asked for asked in simulator.requests if "propose_lessons" in asked.tools]


@pytest.fixture
def valued(engine, simulator, files, admin_user):
    simulator.play(valuer)
    mission = engine.run("Value them.", folder=files(3)["folder"], owner=admin_user)
    engine.until(Review.objects.filter(finished=True).exists)
    return mission


def test_a_fork_reuses_finished_rows_and_pays_only_for_what_it_redoes(valued, engine, simulator):
    before = len(simulator.requests)

    branch = engine.wait(fork(valued, 2, goal="Rank them.", head="reviewer"))

    assert (branch.answer, branch.head_name, branch.calls) == ("Answer to: Rank them.", "reviewer", 1)
    (asked,) = simulator.requests[before:]
    assert asked.tool_results == [valued.swarms.get().digest]
    assert [row.finding for row in branch.swarms.get().results.all()] == [
        row.finding for row in valued.swarms.get().results.all()
    ]
    assert (Review.objects.get().branches, len(reviews_asked(simulator))) == (2, 1)
    valued.delete()
    assert sorted(LeadRow.objects.values_list("claim", "result__target")) == [(f"doc000{n}.txt",) * 2 for n in (1, 2)]


def test_a_fork_at_the_first_step_starts_over_and_a_copied_swarm_can_be_retried(valued, engine, simulator):
    fresh = engine.wait(fork(valued, 1, goal="Weigh them."))
    assert fresh.calls == 4  # a deployment, two reports and an answer
    branch = engine.wait(fork(valued))
    simulator.play(lambda asked: call("report", summary="Seen.") if asked.is_micro else say("Mended."))

    control.retry_failed(branch)

    assert engine.wait(branch).status == "succeeded"
    assert valued.swarms.get().results.filter(status="failed").count() == 1
    with pytest.raises(Refusal, match="no step 9"):
        fork(valued, 9)


def test_a_mission_without_failures_gets_no_review(engine, simulator):
    engine.run()

    assert not Review.objects.exists()
    assert len(simulator.requests) == 1


def test_three_branches_one_from_another_process_get_exactly_one_review(hydra, simulator):
    hydra.env |= simulator.env
    for number in range(3):
        (hydra.project / f"doc000{number}.txt").write_text("Something.")
    held = [True]

    async def model(asked):
        while held and asked.step == 2 and asked.user_texts == ["Value them."]:
            await asyncio.sleep(0.02)
        return call("write_note", text="Thinking.") if asked.step == 1 and len(asked.user_texts) == 1 else valuer(asked)

    simulator.play(model)
    first = hydra.start("run", "Value them.", "--json")
    wait_until(lambda: any(asked.step == 2 for asked in simulator.requests))
    source = json.loads(hydra.run("missions", "--json").out)[0]["id"]
    for goal in ("Rank them.", "Now stumble."):
        hydra.start("fork", source, "--goal", goal)
    wait_until(lambda: [m["status"] for m in json.loads(hydra.run("missions", "--json").out)][:2] == ["partial"] * 2)
    first.kill()  # neither a crash nor the restart after it is an ending
    again = hydra.start("resume", source)
    assert not reviews_asked(simulator)

    held.clear()
    for process in hydra.processes:
        process.wait(60)

    assert "Answer to: Value them." in again.out, again.err
    (review,) = reviews_asked(simulator)
    failures = json.loads(review.user_texts[0])["failures"]
    assert [(each["kind"], len(each["branches"]), each["systemic"]) for each in failures] == [
        ("targets (model: rejected)", 3, True),
        ("calls to ls", 1, False),
    ]


def test_a_person_forks_compares_and_accepts_an_edited_lesson(valued, engine, simulator, page, django_user_model):
    page.goto(valued.get_absolute_url())
    page.get_by_role("button", name="Fork").last.click()
    page.get_by_label("Goal").fill("Value them again.")
    page.get_by_role("button", name="Start the branch").click()
    page.get_by_text("Answer to: Value them again.").first.wait_for()
    page.get_by_label("Lesson for general").first.fill("Edited <b>advice</b>.")
    page.get_by_role("button", name="Accept").first.click()
    page.get_by_text("In the prompt").wait_for()
    page.get_by_role("button", name="Reject").click()
    engine.until(Lesson.objects.filter(status="rejected").exists)
    assert_accessible(page)
    page.get_by_role("link", name="Compare").click()
    page.get_by_text("1 row differs, and 2 are alike.").wait_for()
    assert page.locator("tbody td").all_inner_texts() == ["doc0002.txt", "worth", "2", "1"]
    assert_accessible(page)

    simulator.play(None)
    for owner, learned in ((valued.owner, True), (django_user_model.objects.create_user("other"), False)):
        engine.run(owner=owner)
        assert ("Edited <b>advice</b>." in simulator.requests[-1].system) == learned
        assert "Be lucky." not in simulator.requests[-1].system
    page.goto("/memory/")
    assert_accessible(page)
    page.get_by_role("button", name="Remove").click()
    engine.until(lambda: not Lesson.objects.filter(status="accepted").exists())


def test_a_review_stays_inside_the_budget(engine, simulator):
    simulator.play(fail(400, "Cannot"))
    head = Head("terse", max_output_tokens=16)

    engine.run(head=head, budget_usd=0.0002)

    assert "budget is spent" in engine.until(Review.objects.filter(finished=True).first).error
    assert not reviews_asked(simulator)


def test_notes_are_bounded_kept_per_owner_and_editable(engine, simulator, admin_user, admin_client):
    head = Head("diarist", keeps_notes=True)
    simulator.play(call("remember", text="Prefers\r\ntables."), call("remember", text="x" * MAX_NOTES), say("Done."))
    engine.run(head=head, owner=admin_user)
    assert "Replace them" in simulator.requests[-1].tool_results[1]
    edit = {"head": "diarist", "text": "Prefers lists."}

    assert admin_client.post("/memory/notes/", edit | {"seen": "Stale."}).status_code == 422
    admin_client.post("/memory/notes/", edit | {"seen": "Prefers\r\ntables."})

    assert Notebook.objects.get().text == "Prefers lists."
    for owner, known in ((admin_user, True), (None, False)):
        engine.run(head=head, owner=owner)
        assert ("Prefers lists." in simulator.requests[-1].system) == known
