import itertools

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from swarms.mail.mesh import RADIUS, mesh_of
from swarms.mail.models import Conversation, Mailbox, Message
from swarms.missions.deletion import delete_mission
from tests.support.browser import assert_accessible
from tests.support.mail import by_name, mail, quiet, team
from tests.support.simulator import call, say
from tests.support.web import signed_in_as

DONE = say("Done.")


@pytest.fixture
def converse(engine, simulator, head_files, people):
    """`converse(n)`: the scout mails n other heads, and all end."""

    def run(others=1):
        names = [f"head{number}" for number in range(others)]
        head_files.user(team("scout", *names))
        simulator.play(by_name(scout=[[mail(name, "<b>Look</b>") for name in names], DONE]))
        engine.launch(head="scout", owner=people["owner"])
        quiet()
        return Conversation.objects.first()

    return run


def test_only_its_owner_and_staff_see_a_conversation_or_write_to_it(converse, people, admin_client):
    conversation = converse()
    first, url = conversation.missions[0], conversation.get_absolute_url()
    first.shared_with.add(people["friend"])
    write, panel = f"/mesh/mailboxes/{Mailbox.objects.first().pk}/", f"/missions/{first.pk}/conversation/"

    for client in (signed_in_as(people["owner"]), admin_client):
        assert "&lt;b&gt;Look" in client.get("/mesh/", follow=True).text
        assert url in client.get(panel).text
    friend = signed_in_as(people["friend"])
    assert "No conversations yet" in friend.get("/mesh/").text and friend.get(panel).text == ""
    refused = (friend.get(url), friend.post(f"{url}stop/"), friend.get(write), friend.post(write, {"text": "Hi."}))
    assert {response.status_code for response in refused} == {404}
    assert admin_client.post(write, {"text": " "}).status_code == 422 and Message.objects.count() == 1


def test_twelve_heads_take_as_many_queries_as_two_and_do_not_overlap(converse, admin_client):
    counts = []
    for conversation in [converse(1), converse(11)]:
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get(conversation.get_absolute_url()).status_code == 200
        counts.append(len(queries))

    assert counts[0] == counts[1]
    nodes = mesh_of(conversation).nodes
    assert len(nodes) == 12 and all(abs(a.at - b.at) > 4 * RADIUS for a, b in itertools.combinations(nodes, 2))


def test_a_conversation_outlives_its_first_mission_and_goes_with_its_last(converse, admin_client):
    conversation = converse()

    delete_mission(conversation.missions[0])
    admin_client.post(f"/mesh/mailboxes/{Mailbox.objects.get(head_name='scout').pk}/", {"text": "Again."})
    missions = quiet()

    assert [mission.head_name for mission in missions][:2] == ["head0", "scout"]
    assert "Again." in admin_client.get(conversation.get_absolute_url()).text
    for mission in missions:
        delete_mission(mission)
    assert not Message.objects.exists()


def test_a_person_watches_a_conversation_writes_to_it_and_stops_it(pair, engine, simulator, gate, page):
    simulator.play(by_name(scout=[mail("analyst", "Check the ledgers."), DONE], analyst=gate.then(DONE)))
    page.goto("/mesh/")
    assert_accessible(page)

    mission = engine.launch(head="scout")
    expect(page.get_by_text("Check the ledgers.")).to_be_visible()
    expect(page.locator(".mail-mesh .node")).to_have_count(2)
    engine.until(lambda: gate.reached)
    page.get_by_role("button", name="Write to analyst").click()
    page.get_by_label("Message", exact=True).fill("And the invoices.")
    page.get_by_role("button", name="Send").click()

    expect(page.locator("#dialog")).to_be_hidden()
    expect(page.locator(".mail-mesh .arrow.unread")).to_have_count(1)
    assert_accessible(page)
    page.on("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Stop all").click()
    expect(page.locator(".letter", has_text="And the invoices.")).to_contain_text("Held")
    page.goto(mission.get_absolute_url())
    page.get_by_role("link", name="Open the mesh").click()
    expect(page.get_by_role("heading", name="Mailboxes")).to_be_visible()


def test_a_head_that_awaits_approval_is_shown_as_waiting(engine, simulator, head_files, admin_client, tmp_path):
    head_files.user(team("scout", "analyst", scout={"tools": ["dispatch_message", "write"]}, analyst={"tools": []}))
    simulator.play(by_name(scout=[mail("analyst"), call("write", path="a", content="A")], analyst=[DONE]))
    mission = engine.launch(head="scout", folder=tmp_path)
    engine.until(mission.jobs.filter(for_person=True).exists)
    engine.wait(mission.later_relatives().get())

    assert [node.status for node in mesh_of(Conversation.objects.get()).nodes] == ["waiting", "succeeded"]
    for url in ("/mesh/", f"/missions/{mission.pk}/conversation/"):
        assert "Waiting" in (text := admin_client.get(url, follow=True).text) and "Running" not in text
