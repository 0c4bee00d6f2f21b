from redis import Redis

from tests.support.dashboard import start_web

LAUNCH = """
import io
from agents.bundles.store import store_bundle
from swarms.findings.values import Target
from swarms.missions.launch import Launch, launch
bundle = store_bundle([("a.txt", io.BytesIO(b"An upload."))])
print(launch(Launch("Look into it.", mode="map", bundle=bundle, targets=[Target("a.txt")])).pk)
"""


def test_a_browser_on_the_web_process_follows_a_mission_that_a_worker_runs(fleet, simulator, chromium, tmp_path):
    fleet.env |= simulator.env
    web, url = start_web(fleet)
    mission = fleet.python(LAUNCH)
    with chromium.new_page() as page:
        page.goto(fleet.run("link").out.strip())
        with page.expect_websocket(lambda socket: mission in socket.url) as opened:
            page.goto(f"{url}/missions/{mission}/")
        with opened.value.expect_event("framereceived", lambda frame: "succeeded" in frame):
            worker = fleet.start("worker", HYDRA_HOME=tmp_path / "another machine")
        # The page also polls the database, so see that the web process listened on Redis.
        with Redis.from_url(fleet.env["HYDRA_REDIS_URL"]) as redis:
            assert redis.pubsub_channels(f"*mission.{mission}")
    for process in (worker, web):
        process.terminate()
        assert (process.wait(20), process.err) == (0, "")
