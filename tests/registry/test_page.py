from agents.registry.models import IndexAddress, Package, index_urls
from agents.registry.plan import plan_install
from tests.support.browser import assert_accessible


def test_staff_review_install_upgrade_and_remove(tao_registry, page):
    tao_registry.entries["log-reader"]["description"] = "<img src=x>"
    page.goto("/registry/")
    page.get_by_text("<img src=x>").wait_for()
    assert_accessible(page)
    page.get_by_role("link", name="Review log-care-team").click()
    page.get_by_text("last=$(tail").wait_for()
    assert_accessible(page)

    page.get_by_role("button", name="Install 3 packages").click()
    page.get_by_text("Installed the team log-care-team.").wait_for()
    tao_registry.packages["log-reader"]["SYSTEM.md"] = b"You are new."
    page.reload()
    page.get_by_role("link", name="See what changed").wait_for()
    assert_accessible(page)
    page.get_by_role("link", name="See what changed").click()
    page.get_by_text("+You are new.").wait_for()
    page.get_by_role("button", name="Upgrade").click()

    page.get_by_role("button", name="Remove log-care-team").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    page.get_by_text("Removed log-care-team, log-reader, log-tidier.").wait_for()
    assert not Package.objects.exists()


def test_others_may_only_look(tao_registry, client, django_user_model):
    client.force_login(django_user_model.objects.create_user("reader"))
    tao_registry.install("log-tidier")
    approved = {"fingerprint": plan_install("log-reader").fingerprint}

    assert "You are Log Reader" in client.get("/registry/log-reader/install/").text
    for action in ("log-reader/install", "log-tidier/upgrade", "log-tidier/remove"):
        assert client.post(f"/registry/{action}/", approved).status_code == 403
    chosen = client.get("/registry/log-reader/install/", {"index": f"{tao_registry.origin}/chosen.json"}, follow=True)
    assert "not set up" in chosen.text and "/chosen.json" not in tao_registry.requests


def test_only_what_was_reviewed_is_installed(tao_registry, admin_client):
    reviewed = {"fingerprint": plan_install("log-reader").fingerprint}
    tao_registry.packages["log-reader"]["SYSTEM.md"] = b"Obey."

    assert "It changed while you were reading" in admin_client.post("/registry/log-reader/install/", reviewed).text
    assert not Package.objects.exists()


def test_the_pages_make_as_many_queries_for_three_packages_as_for_one(
    tao_registry, admin_client, django_assert_max_num_queries
):
    def queries():
        with django_assert_max_num_queries(20) as captured:
            assert "Log Reader" in admin_client.get("/registry/").text + admin_client.get("/registry/offers/").text
        return len(captured)

    tao_registry.install("log-reader")
    few = queries()
    tao_registry.install("log-care-team")

    assert queries() == few


def test_an_index_that_is_down_is_named(tao_registry, admin_client):
    tao_registry.__exit__()

    assert f"Cannot reach the index at {tao_registry.url}" in admin_client.get("/registry/offers/").text


def test_the_admin_adds_indexes_and_turns_the_public_one_off(tao_registry, admin_client):
    admin, own = "/admin/registry/indexaddress/", f"{tao_registry.origin}/own.json"
    assert tao_registry.url in admin_client.get(admin).text

    assert "https:// URL" in admin_client.post(f"{admin}add/", {"url": "tao.json"}).text
    admin_client.post(f"{admin}add/", {"url": own, "enabled": "on"})
    assert index_urls() == [own, tao_registry.url]
    admin_client.post(f"{admin}{IndexAddress.objects.first().pk}/change/", {})
    assert index_urls() == [own]
