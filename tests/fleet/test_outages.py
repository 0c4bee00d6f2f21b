"""Redis, PostgreSQL or the web process goes away in the middle of a mission."""

import asyncio
import json
from contextlib import contextmanager

import aiohttp
import httpx
from redis import Redis

from tests.support.dashboard import signed_in, start_web
from tests.support.rig import kill
from tests.support.services import wait_until


@contextmanager
def stopped(service):
    service.stop()
    try:
        yield
    finally:
        service.start()


def dashboard(rig):
    web, _ = start_web(rig.hydra)
    return web, signed_in(rig.hydra.run("link").out.strip())


async def follow(browser, url, mission, after, until):
    """The events that a mission's socket sends, up to the first of which `until` is true."""
    headers = {"Origin": url, "Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
    address, events = f"{url}/ws/missions/{mission}/?after={after}", []
    async with aiohttp.ClientSession() as session, session.ws_connect(address, headers=headers) as socket:
        while not any(map(until, events)):
            events += (await socket.receive_json(timeout=60))["events"]
    return events


def test_a_mission_needs_no_redis_and_celery_and_events_come_back_with_it(rig, redis_server):
    redis = Redis.from_url(redis_server.url)
    rig.hold_reports()
    worker = rig.start_worker("worker")
    rig.launch(30)
    rig.wait_until_held(10)
    redis.flushall()
    with stopped(redis_server):
        rig.release()
        rig.assert_whole(30)
        rig.launch(2, "unannounced")
        rig.assert_whole(32)
    assert len(rig.simulator.requests) == 64

    wait_until(lambda: any(client["cmd"] == "brpop" for client in redis.client_list()))
    with redis.pubsub(ignore_subscribe_messages=True) as events:
        events.psubscribe("*mission.*")
        rig.launch(2, "announced")
        wait_until(lambda: b"succeeded" in (events.get_message() or {}).get("data", b""))
    assert redis.info("commandstats")["cmdstat_lpush"]["calls"]
    wait_until(lambda: not redis.llen("hydra"))
    assert worker.poll() is None


def test_workers_pages_and_a_waiting_command_outlast_a_database_outage(rig, postgres_server):
    rig.hold_reports(after=5)
    worker = rig.start_worker("worker")
    _, browser = dashboard(rig)
    rig.wait_for_engine(worker)
    command = rig.start_map(30)
    rig.wait_until_held(10)
    [(mission,)] = rig.rows("SELECT id FROM swarms_mission")
    repeated = rig.mark()
    with stopped(postgres_server):
        rig.release()
        worker.wait_for("The database did not answer")
        command.wait_for("The database did not answer")
        assert httpx.get(f"{browser.base_url}/healthz").status_code == 503

    assert command.wait(60) == 0, command.err
    assert json.loads(command.out)["status"] == "succeeded"
    rig.assert_whole(30)
    assert not repeated()
    assert browser.get(f"/missions/{mission}/").status_code == 200
    assert "Traceback" not in worker.err + command.err


def test_a_browser_misses_no_event_when_the_web_process_is_killed(rig):
    rig.hold_reports()
    rig.start_worker("worker")
    web, browser = dashboard(rig)
    mission = rig.launch(10)
    url = str(browser.base_url)
    before = asyncio.run(follow(browser, url, mission, 0, lambda event: event["kind"] == "progress"))
    kill(web)
    rig.release()
    _, url = start_web(rig.hydra)
    after = asyncio.run(
        follow(browser, url, mission, before[-1]["number"], lambda event: event["data"].get("status") == "succeeded")
    )

    rig.assert_whole(10)
    assert [event["number"] for event in before + after] == list(range(1, rig.count("swarms_event") + 1))
    assert len(rig.simulator.requests) == 20
