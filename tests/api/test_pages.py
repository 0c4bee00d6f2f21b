import httpx
from playwright.sync_api import expect

from swarms.api.models import Token
from swarms.api.tokens import issue
from tests.support.browser import assert_accessible


def test_a_token_is_shown_once_and_can_be_revoked(page, server):
    page.goto("/tokens/")
    page.get_by_label("What will use it").fill("<b>Nightly</b>")
    page.get_by_role("button", name="Make token").click()
    secret = page.locator("#secret").inner_text()
    assert_accessible(page)

    def status():
        return httpx.get(f"{server}/api/missions", headers={"Authorization": f"Bearer {secret}"}).status_code

    assert status() == 200 and not Token.objects.get().may_approve
    page.goto("/tokens/")
    assert secret not in page.content()
    page.get_by_role("button", name="Revoke <b>Nightly</b>").click()
    expect(page.get_by_text("No tokens yet")).to_be_visible()
    assert status() == 401


def test_nobody_sees_or_revokes_anothers_token(db, client, people):
    issue(people["owner"], "Nightly job")
    client.force_login(people["stranger"], "django.contrib.auth.backends.ModelBackend")
    assert b"Nightly job" not in client.get("/tokens/").content
    assert client.post(f"/tokens/{Token.objects.get().pk}/revoke/").status_code == 404


def test_the_reference_works_under_the_policy_and_loads_nothing_remote(page, server):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/")
    launch = page.locator("details", has_text="Idempotency-Key").first
    launch.locator("summary").click()
    expect(launch.get_by_text("budget_usd")).to_be_visible()
    launch.get_by_role("link", name="Mission").click()
    expect(page.locator("#Mission").get_by_text("waiting_for_person")).to_be_visible()
    assert_accessible(page)
    assert all(url.startswith(server) for url in fetched)


def test_the_command_prints_a_token_that_acts_as_the_first_administrator(hydra):
    secret = hydra.run("token").out.strip()
    code = f"from swarms.api.tokens import recognise; print(recognise('Bearer {secret}').user)"
    assert hydra.python(code) == "admin"
    assert "No active account" in hydra.run("token", "nobody").err
