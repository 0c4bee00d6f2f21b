"""Browsers that refresh one thing share one answer, but only an answer that each would have been given."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone

from hydra_site.asgi import application
from swarms.models import Mission
from swarms.web import mission_views
from swarms.web.viewers import viewers
from tests.support.services import wait_until
from tests.support.web import signed_in_as

pytestmark = pytest.mark.django_db(transaction=True)


def session_of(user):
    return signed_in_as(user).session.session_key


def waiting():
    return sum(len(line.waiting) for line in application.application_mapping["http"].lines.values())


@pytest.fixture
def mission(stored_mission, people):
    mission = stored_mission()
    mission.shared_with.add(people["friend"])
    return mission


@pytest.fixture
def crowd(server, mission, people, monkeypatch):
    """`crowd(part, sessions)` lines these up, in order, behind a refresh of the owner's that has read the mission.

    It gives their answers, and how often the part was made for them.
    """
    made, gate, render = [], threading.Event(), mission_views.render

    def held(*arguments):
        made.append(arguments)
        gate.wait(20)
        return render(*arguments)

    def refresh(part, sessions, meanwhile=lambda: None):
        def get(session):
            headers = {"Hydra-Refresh": "routine", "HX-Request": "true", "Cookie": f"hydra_session={session}"}
            return httpx.get(f"{server}/missions/{mission.pk}/parts/{part}/", headers=headers, timeout=60)

        with ThreadPoolExecutor(len(sessions) + 1) as pool:
            pool.submit(get, session_of(people["owner"]))
            wait_until(lambda: made)
            answers = []
            for session in sessions:
                answers.append(pool.submit(get, session))
                wait_until(lambda: waiting() == len(answers))
            meanwhile()
            gate.set()
        return [answer.result() for answer in answers], len(made) - 1

    monkeypatch.setattr(mission_views, "render", held)
    return refresh


def test_viewers_share_one_answer_that_is_newer_than_their_asking(crowd, people, admin_user):
    sessions = [session_of(user) for user in (people["friend"], people["owner"], admin_user)]

    answers, made = crowd("figures", sessions, meanwhile=lambda: Mission.objects.update(calls=4321))

    assert ["4,321 calls" in answer.text for answer in answers] == [True] * 3
    assert made == 1


def test_those_who_may_not_look_get_none_of_it(crowd, mission, people):
    sessions = [*(session_of(people[name]) for name in ("owner", "stranger", "friend")), "nobody"]

    answers, _ = crowd("figures", sessions, meanwhile=mission.shared_with.clear)

    assert [answer.status_code for answer in answers] == [200, 404, 404, 401]


def test_controls_and_csrf_tokens_go_only_to_their_own_person(crowd, people):
    sessions = [session_of(people[name]) for name in ("friend", "owner", "friend", "owner")]

    answers, made = crowd("state", sessions)

    assert ['id="stop"' in answer.text for answer in answers] == [False, True, False, True]
    assert answers[1].cookies["csrftoken"] != answers[3].cookies["csrftoken"]
    assert made == 3


def test_many_at_once_may_see_just_what_each_may_see(mission, stored_mission, people, admin_user):
    ids = [mission.pk, stored_mission().pk, unowned := stored_mission().pk]
    Mission.objects.filter(pk=unowned).update(owner=None)
    users = {session_of(user): user for user in (*people.values(), admin_user)}

    found = {key: set(viewer.missions) for key, viewer in viewers(users, ids).items()}

    assert found == {key: {each.pk for each in Mission.objects.visible_to(user)} for key, user in users.items()}


def test_a_session_that_django_would_refuse_has_no_viewer(mission, people, admin_user, client):
    expired, inactive, new_password, good = map(session_of, (*people.values(), admin_user))
    Session.objects.filter(pk=expired).update(expire_date=timezone.now() - timedelta(seconds=1))
    User.objects.filter(username="friend").update(is_active=False)
    User.objects.filter(username="stranger").update(password="another")
    keys = [expired, inactive, new_password, client.session.session_key, "bad\0cookie", good]

    assert list(viewers(keys, [mission.pk])) == [good]
