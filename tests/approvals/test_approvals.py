import pytest

from agents.errors import Refusal
from agents.heads.head import Authority, Head
from swarms.approvals.deciding import decide
from swarms.approvals.models import Approval
from swarms.approvals.views import SHOWN
from swarms.missions import control
from tests.support.browser import assert_accessible
from tests.support.simulator import call, say
from tests.support.web import signed_in_as

WRITER = Head("scribe", tools=("read", "write", "edit", "bash"))


def write(name):
    return call("write", path=name, content=f"This is {name}.\n")


@pytest.fixture
def asking(engine, simulator, tmp_path):
    """Launches a mission whose model gives these answers, and returns it once `count` approvals wait."""

    def launch(*answers, count=1, **choices):
        simulator.play(*answers, say("Done."))
        mission = engine.launch(**{"head": WRITER, "folder": tmp_path} | choices)
        engine.until(mission.jobs.filter(for_person=True).exists)
        assert Approval.objects.pending().count() == count
        return mission

    return launch


def test_two_parallel_approvals_get_opposite_answers(asking, engine, simulator, tmp_path, admin_user):
    mission = asking([write("yes.txt"), write("no.txt")], count=2)
    first, second = Approval.objects.all()
    assert "+This is no.txt." in second.preview

    decide(second, admin_user, "deny", "That file is not ours.")
    decide(first, admin_user, "approve")

    assert engine.wait(mission).status == "succeeded"
    assert [path.name for path in tmp_path.iterdir()] == ["yes.txt"]
    assert simulator.requests[-1].tool_results[1] == "A person denied this call. That file is not ours."
    assert all(a.decider == "admin" and a.decided for a in Approval.objects.all())


def test_an_approval_holds_nothing_and_survives_a_restart(asking, engine, simulator, tmp_path):
    mission = asking(write("a.txt"))
    engine.until(lambda: not engine.running.tasks)
    assert list(mission.jobs.values_list("state", "escrow_usd")) == [("waiting", 0)]
    engine.stop()

    decide(Approval.objects.get(), None, "approve")
    engine.start()

    assert engine.wait(mission).status == "succeeded"
    assert (tmp_path / "a.txt").exists()
    assert len(simulator.requests) == 2


def test_an_approval_belongs_to_one_call(asking, engine):
    asking(call("bash", command="echo once >> log"), call("bash", command="echo once >> log"))

    decide(Approval.objects.get(), None, "approve")

    engine.until(lambda: Approval.objects.count() == 2)
    assert [approval.status for approval in Approval.objects.all()] == ["approved", "pending"]


def test_allowing_a_tool_covers_its_later_calls_and_no_other_tool(asking, engine, tmp_path):
    asking(write("a.txt"), write("b.txt"), call("edit", path="a.txt", oldText="This", newText="That"))

    decide(Approval.objects.get(), None, "allow")

    engine.until(Approval.objects.pending().filter(tool="edit").exists)
    assert (tmp_path / "b.txt").exists()
    assert Approval.objects.filter(tool="write", status="approved").count() == 2


def test_a_file_that_changed_meanwhile_is_asked_about_again(asking, engine, tmp_path):
    asking(write("a.txt"))
    (tmp_path / "a.txt").write_text("An afternoon's work.\n")

    decide(Approval.objects.get(), None, "approve")

    again = engine.until(Approval.objects.pending().first)
    assert "-An afternoon's work." in again.preview
    assert (tmp_path / "a.txt").read_text() == "An afternoon's work.\n"


def test_a_question_whose_call_can_no_longer_run_is_withdrawn(asking, engine, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"one\r\n")
    edits = [call("edit", path="a.txt", oldText="one", newText=new) for new in ("two", "three")]
    asking(edits, write("b.txt"), count=2)
    assert Approval.objects.first().preview.endswith("-one\n+two\n")

    decide(Approval.objects.first(), None, "approve")

    engine.until(Approval.objects.filter(tool="write").exists)
    assert [approval.status for approval in Approval.objects.all()] == ["approved", "withdrawn", "pending"]


def test_characters_that_could_hide_a_command_are_spelled_out(asking):
    asking(call("bash", command="echo café\r\x1b[2K\u202erm \\\r\nls"))

    assert Approval.objects.get().preview == "echo café\\r\\x1b[2K\\u202erm \\\\r\nls"


@pytest.mark.parametrize(("policy", "written"), [("automatic", True), ("prohibited", False)])
def test_the_heads_policy_decides_without_a_person(engine, simulator, tmp_path, policy, written):
    simulator.play(write("a.txt"), say("Done."))

    mission = engine.run(head=Head("h", tools=("write",), authority=Authority(mutate=policy)), folder=tmp_path)

    assert (mission.status, (tmp_path / "a.txt").exists()) == ("succeeded", written)
    assert not Approval.objects.exists()


def test_only_the_owner_or_staff_decide_and_only_once(asking, client, django_user_model):
    owner, viewer = (django_user_model.objects.create_user(name) for name in ("owner", "viewer"))
    mission = asking(write("a.txt"), owner=owner)
    mission.shared_with.add(viewer)
    approval = Approval.objects.get()
    client.force_login(viewer)

    assert client.post(f"/approvals/{approval.pk}/", {"verdict": "approve"}).status_code == 404
    assert "a.txt" not in client.get("/approvals/").text
    Approval.objects.update(admin_only=True)
    with pytest.raises(Refusal, match="Only staff"):
        decide(approval, owner, "approve")
    decide(approval, owner, "deny")
    with pytest.raises(Refusal, match="already denied"):
        decide(approval, None, "approve")


def test_stopping_a_mission_withdraws_its_questions(asking):
    control.stop(asking(write("a.txt")))

    assert Approval.objects.get().status == "withdrawn"


def test_the_inbox_shows_a_diff_live_and_takes_the_answer(engine, simulator, page, tmp_path):
    page.goto("/approvals/")
    page.get_by_text("Nothing is waiting for you").wait_for()
    simulator.play([write("<b>.txt"), write("other.txt")], say("Done."))

    mission = engine.launch(head=WRITER, folder=tmp_path)

    page.get_by_text("+This is other.txt.").wait_for()
    assert_accessible(page)
    page.get_by_label("Reason for denying").nth(1).fill("One is enough.")
    page.keyboard.press("Enter")
    page.get_by_text("+This is other.txt.").wait_for(state="hidden")
    page.get_by_role("button", name="Approve").click()
    page.get_by_text("Nothing is waiting for you").wait_for()
    assert engine.wait(mission).status == "succeeded"
    assert [path.name for path in tmp_path.iterdir()] == ["<b>.txt"]
    assert "One is enough." in simulator.requests[-1].tool_results[1]


def test_a_long_call_is_approved_only_where_it_is_shown_whole(asking, engine, page, people, tmp_path):
    mission = asking(call("write", path="long.txt", content="A line of it.\n" * 3000 + "The end.\n"))

    for listing in (mission.get_absolute_url(), "/approvals/"):
        page.goto(listing)
        page.get_by_text("This is only its beginning.").wait_for()
        assert not page.get_by_role("button", name="Approve").count()
    page.get_by_role("link", name="See all of it and decide").click()
    page.get_by_text("+The end.").wait_for()
    assert signed_in_as(people["stranger"]).get(Approval.objects.get().get_absolute_url()).status_code == 404
    page.get_by_role("button", name="Approve").click()

    page.wait_for_url(f"**{mission.get_absolute_url()}")
    assert engine.wait(mission).status == "succeeded" and (tmp_path / "long.txt").exists()


def test_the_inbox_counts_the_calls_that_it_has_no_room_for(asking, admin_client):
    asking([write(f"{number}.txt") for number in range(SHOWN + 2)], count=SHOWN + 2)

    assert "2 more will show" in admin_client.get("/approvals/").text
