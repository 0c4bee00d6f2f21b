import resource
import signal
import socket
import stat

import httpx
import pytest

from tests.support.dashboard import signed_in, start_up
from tests.support.services import wait_until


def test_a_first_start_sets_everything_up(new_hydra):
    (new_hydra.project / "hydra.json").write_text("{}")
    process, link = start_up(new_hydra)
    assert str(new_hydra.project / "hydra.json") in process.out
    for name in ("secret.key", "hydra.sqlite3"):
        assert stat.S_IMODE((new_hydra.home / name).stat().st_mode) == 0o600
    assert stat.S_IMODE(new_hydra.home.stat().st_mode) == 0o700

    client = signed_in(link)
    assert httpx.get(link).status_code == 403
    for path in ("/", "/admin/", "/static/web/site.js", "/static/admin/css/base.css"):
        assert client.get(path).status_code == 200
    wait_until(lambda: "hydra_workers 1.0" in client.get("/metrics").text)
    assert "Set a password" in client.get("/password/").text
    assert process.err == ""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_engine_and_ends_the_process(hydra, number):
    process, link = start_up(hydra)
    client = signed_in(link)
    wait_until(lambda: "hydra_workers 1.0" in client.get("/metrics").text)
    process.send_signal(number)
    assert (process.wait(20), process.err) == (0, "")
    assert hydra.python("from swarms.models import Worker; print(Worker.objects.count())") == "0"


def test_one_request_may_bring_more_files_than_a_shell_lets_a_process_open(hydra):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    try:
        client = signed_in(start_up(hydra)[1])
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    files = [("files", (f"{number}.txt", b"x" * 2000)) for number in range(2000)]
    response = client.post("/password/", files=files, headers={"X-CSRFToken": client.cookies["csrftoken"]})
    assert response.status_code == 200


def test_a_taken_port_is_named(hydra):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        process = hydra.run("up", "--port", port)
    assert process.returncode == 1
    assert (
        process.err == f"Hydra cannot listen on 127.0.0.1:{port}: Address already in use. Choose another with --port.\n"
    )


def test_link_gives_a_fresh_link_to_the_running_dashboard(hydra):
    signed_in(start_up(hydra)[1])
    assert signed_in(hydra.run("link").out.strip()).get("/admin/").status_code == 200
    assert "No active account is named 'nobody'" in hydra.run("link", "nobody").err


@pytest.mark.parametrize("command", ["web", "worker"])
def test_the_parts_of_a_fleet_need_redis(hydra, command):
    process = hydra.run(command)
    assert process.returncode == 1
    assert "needs HYDRA_REDIS_URL" in process.err
