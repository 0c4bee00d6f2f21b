import httpx

from tests.support.dashboard import start_web

PUBLIC = "https://hydra.example.com"
PROXIED = {"Host": "hydra.example.com", "X-Forwarded-Proto": "https"}


def test_the_deployment_checks_pass_only_with_an_https_address(hydra):
    check = ("check", "--deploy", "--fail-level", "WARNING")
    assert hydra.run(*check, HYDRA_URL=PUBLIC).returncode == 0
    assert hydra.run(*check).returncode == 1


def test_behind_a_proxy_everything_but_health_and_metrics_needs_https(fleet):
    fleet.env |= {"HYDRA_URL": PUBLIC, "HYDRA_METRICS_TOKEN": "scrape"}
    client = httpx.Client(base_url=start_web(fleet)[1], timeout=60)
    assert client.get("/login/").headers["Location"] == f"{PUBLIC}/login/"
    assert client.get("/healthz").json() == {"database": "ok", "redis": "ok"}
    assert client.get("/metrics", headers={"Authorization": "Bearer scrape"}).status_code == 200
    assert client.get("/login/", headers=PROXIED | {"Host": "other.example.com"}).status_code == 400

    link = fleet.run("link").out.strip()
    response = client.get(link.removeprefix(PUBLIC), headers=PROXIED)
    assert "Strict-Transport-Security" in response.headers
    assert {cookie.name for cookie in response.cookies.jar if cookie.secure} == {"hydra_session", "csrftoken"}
