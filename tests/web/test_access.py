"""People reach their own missions and those shared with them, by page and by socket alike."""

import pytest

from swarms.engine.events import emit
from swarms.engine.transactions import locked
from swarms.missions import control
from swarms.models import Mission
from swarms.web.consumers import REFUSED
from swarms.web.mission_views import PARTS
from tests.support.web import signed_in_as

pytestmark = pytest.mark.django_db(transaction=True)

CONTROLS = ("stop", "pause", "resume", "retry", "steer", "share", "delete")


@pytest.fixture
def shared(stored_mission, people):
    mission = stored_mission(goal="A private matter.")
    mission.shared_with.add(people["friend"])
    return mission


def test_every_view_of_a_mission_is_for_those_who_may_see_it(shared, people, admin_user, client):
    views = ["", "map/1/", "map/1/names/0/", "agents/1/0/", f"runs/{shared.pk}/", *(f"parts/{name}/" for name in PARTS)]
    visitors = {name: signed_in_as(user) for name, user in (people | {"staff": admin_user}).items()} | {
        "nobody": client
    }

    for view in views:
        seen = {name: each.get(shared.get_absolute_url() + view).status_code for name, each in visitors.items()}
        assert seen == {"owner": 200, "friend": 200, "staff": 200, "stranger": 404, "nobody": 302}, view


@pytest.mark.parametrize("path", ["/", "/missions/", "/missions/?q=private"])
def test_lists_hold_only_what_a_person_may_see(shared, people, path):
    assert shared.pk in signed_in_as(people["friend"]).get(path).text
    assert shared.pk not in signed_in_as(people["stranger"]).get(path).text


def test_sharing_gives_no_control(shared, people):
    friend = signed_in_as(people["friend"])

    statuses = {friend.post(f"{shared.get_absolute_url()}{name}/", {"text": "Go."}).status_code for name in CONTROLS}

    assert statuses == {404}
    assert Mission.objects.get().status == "queued"
    assert 'id="stop"' not in friend.get(shared.get_absolute_url()).text


def test_a_run_is_reached_only_through_its_own_mission(shared, stored_mission, people, open_socket):
    other, friend = stored_mission(), signed_in_as(people["friend"])

    assert friend.get(f"/missions/{shared.pk}/runs/{other.pk}/").status_code == 404
    assert not open_socket(friend, f"/ws/missions/{shared.pk}/runs/{other.pk}/")


def test_sockets_admit_the_same_people_as_pages(shared, people, open_socket, client):
    visitors = {name: signed_in_as(user) for name, user in people.items()} | {"nobody": client}

    for path in (f"/ws/missions/{shared.pk}/", f"/ws/missions/{shared.pk}/runs/{shared.pk}/"):
        assert [name for name, each in visitors.items() if open_socket(each, path)] == ["owner", "friend"]


@pytest.mark.parametrize("loss", ["unshared", "signed out", "deactivated", "new password"])
def test_an_open_socket_closes_when_access_is_lost(shared, people, open_socket, loss):
    friend = people["friend"]
    browser = signed_in_as(friend)
    socket = open_socket(browser, f"/ws/missions/{shared.pk}/?after=0")
    assert socket.receive()["events"]

    if loss == "unshared":
        signed_in_as(people["owner"]).post(f"/missions/{shared.pk}/share/", {"username": "friend", "remove": "1"})
    elif loss == "signed out":
        browser.logout()
    elif loss == "deactivated":
        friend.is_active = False
    else:
        friend.set_password("another one")
    friend.save()
    with locked(shared.pk):
        emit(shared.pk, "waiting", reason="Not for their eyes.", for_person=True)

    assert socket.receive() == REFUSED


def test_the_site_socket_names_only_visible_missions(shared, stored_mission, people, open_socket):
    hidden = stored_mission()
    socket = open_socket(signed_in_as(people["friend"]), "/ws/missions/")
    assert socket.receive() == {"missions": []}

    control.pause(hidden)
    control.pause(shared)

    assert socket.receive() == {"missions": [shared.pk]}
