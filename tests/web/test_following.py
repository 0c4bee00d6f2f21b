"""A socket delivers each event once and in order, whatever becomes of the Channels messages."""

import pytest

from swarms.engine import events
from swarms.engine.transactions import locked
from swarms.missions import control
from swarms.models import Mission, Watch
from swarms.web import consumers, feeds
from tests.support.services import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def mission(stored_mission):
    return Mission.objects.get(pk=stored_mission().pk)


@pytest.fixture
def lose(monkeypatch):
    """`lose(predicate)` drops the Channels messages for which it is true."""
    publish = events.publish

    def install(is_lost):
        def lossy(group, message):
            if not is_lost(message):
                publish(group, message)

        monkeypatch.setattr(events, "publish", lossy)

    return install


def emit(mission, count):
    with locked(mission.pk):
        for _ in range(count):
            events.emit(mission.pk, "step", run=mission.pk, steps=1)
    return Mission.objects.get(pk=mission.pk).last_event


def numbers(socket, up_to):
    return [event["number"] for event in socket.events_up_to(up_to)]


@pytest.mark.parametrize("lost", [(), (4, 5, 8), (12,), range(1000)], ids=["none", "gaps", "the last", "all"])
def test_lost_messages_are_filled_from_the_database(mission, admin_client, open_socket, lose, lost):
    lose(lambda message: message.get("event", {}).get("number") in lost)
    sockets = [open_socket(admin_client, f"/ws/missions/{mission.pk}/?after=0") for _ in range(2)]
    for socket in sockets:
        assert numbers(socket, 2) == [1, 2]

    assert emit(mission, 10) == 12

    for socket in sockets:
        assert numbers(socket, 12) == list(range(3, 13))


def test_a_socket_that_comes_back_gets_just_what_it_missed(mission, admin_client, open_socket):
    last = emit(mission, 450)

    socket = open_socket(admin_client, f"/ws/missions/{mission.pk}/?after=7")

    assert numbers(socket, last) == list(range(8, last + 1))


def test_one_that_is_far_behind_is_told_to_start_afresh(mission, admin_client, open_socket, monkeypatch):
    monkeypatch.setattr(consumers, "FARTHEST_BEHIND", 5)
    emit(mission, 10)

    assert open_socket(admin_client, f"/ws/missions/{mission.pk}/?after=0").receive() == {"events": [], "behind": True}


@pytest.mark.parametrize("query", ["", "?after=soon", "?after=" + "9" * 30])
def test_with_no_usable_number_it_starts_from_now(mission, admin_client, open_socket, query):
    socket = open_socket(admin_client, f"/ws/missions/{mission.pk}/{query}")

    assert numbers(socket, emit(mission, 1)) == [mission.last_event + 1]


def test_the_site_socket_hears_of_an_engine_in_another_process(mission, admin_client, open_socket, lose):
    lose(lambda message: True)
    socket = open_socket(admin_client, "/ws/missions/")
    socket.receive()
    wait_until(lambda: feeds._feeds["missions"].states)

    control.stop(mission)

    assert socket.receive() == {"missions": [mission.pk]}


def test_sockets_share_a_feed_that_ends_with_the_last_of_them(mission, admin_client, open_socket):
    sockets = [open_socket(admin_client, f"/ws/missions/{mission.pk}/runs/{mission.pk}/") for _ in range(3)]
    wait_until(Watch.objects.filter(run_id=mission.pk).exists)
    wait_until(lambda: len(feeds._feeds[f"run.{mission.pk}"].followers) == 3)

    for socket in sockets:
        socket.run(socket.connection.close())

    wait_until(lambda: f"run.{mission.pk}" not in feeds._feeds)
