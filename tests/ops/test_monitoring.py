import time

import httpx
import pytest
from django.contrib.auth.models import User
from prometheus_client.parser import text_string_to_metric_families

from swarms.models import Budget, Job, Mission, Worker
from tests.support.browser import assert_accessible
from tests.support.dashboard import start_web

pytestmark = pytest.mark.django_db
GAUGE = {
    "model": 'local/odd "name"',
    "heavy": {"size": 16, "busy": 12, "waiting": 40},
    "fast": {"size": 2, "busy": 0, "waiting": 0},
    "rpm": 900,
    "rpm_limit": 1200,
    "tpm": 52_000,
    "tpm_limit": None,
    "throttled": True,
}


def add_worker(name, silent_for=0):
    Worker.objects.create(name=name, started=time.time(), seen=time.time() - silent_for + 60, agents=7, gauges=[GAUGE])


def add_waiting_mission(key):
    mission = Mission.objects.create(
        goal="Read <b>", head_snapshot={"name": "general"}, budget=Budget.objects.create(), calls=3
    )
    Job.objects.create(mission=mission, kind="run", key=key, state="waiting", reason="A worker that has /srv/docs")


def test_metrics_describe_missions_and_living_workers(admin_client):
    add_worker("here")
    add_worker("gone", silent_for=600)
    add_waiting_mission("a")
    add_waiting_mission("b")
    families = text_string_to_metric_families(admin_client.get("/metrics").text)
    found = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert found["hydra_workers",] == 1
    assert (found["hydra_missions", "queued"], found["hydra_missions", "failed"]) == (2, 0)
    assert (found["hydra_jobs", "waiting"], found["hydra_usage_calls",]) == (2, 6)
    assert found["hydra_lane_waiting", "heavy", "here", GAUGE["model"]] == 40
    assert not [key for key in found if "gone" in key or "hydra_tpm_limit" in key]


@pytest.mark.parametrize(("token", "offered", "status"), [("t", "t", 200), ("t", "u", 401), ("", "", 401)])
def test_metrics_need_the_token(client, settings, token, offered, status):
    settings.HYDRA_METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": f"Bearer {offered}"}).status_code == status


def test_only_staff_see_metrics_and_workers(client):
    client.force_login(User.objects.create(username="member"))
    assert [client.get(path).status_code for path in ("/metrics", "/workers/")] == [401, 403]


def test_the_workers_page_makes_the_same_queries_at_any_size(admin_client, django_assert_max_num_queries):
    with django_assert_max_num_queries(20) as empty:
        admin_client.get("/workers/")
    for name in "abcde":
        add_worker(name)
        add_waiting_mission(name)
    with django_assert_max_num_queries(len(empty)):
        assert admin_client.get("/workers/").text.count("A worker that has /srv/docs") == 5


def test_the_workers_page_keeps_itself_current(page):
    page.goto("/workers/")
    assert page.get_by_text("No worker is running").is_visible()
    add_worker("newcomer")
    add_waiting_mission("a")
    page.get_by_text("900 of 1,200").wait_for()
    assert page.get_by_role("link", name="Read <b>").is_visible()
    assert_accessible(page)


@pytest.mark.parametrize(("service", "fixture"), [("redis", "redis_server"), ("database", "postgres_server")])
def test_health_follows_a_service_down_and_up_again(fleet, request, service, fixture):
    health = start_web(fleet)[1] + "/healthz"
    assert httpx.get(health, timeout=60).status_code == 200
    server = request.getfixturevalue(fixture)
    server.stop()
    try:
        down = httpx.get(health, cookies={"hydra_session": "a" * 32})
    finally:
        server.start()
    assert (down.status_code, down.json()) == (503, {"database": "ok", "redis": "ok", service: "down"})
    assert httpx.get(health).status_code == 200
