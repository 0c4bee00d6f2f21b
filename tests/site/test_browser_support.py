import asyncio

from django.contrib.auth.models import User


def test_the_orm_and_asyncio_work_between_browser_calls(page):
    with page.expect_response("**/admin/auth/user/") as seen:
        page.goto("/admin/auth/user/")
    assert seen.value.ok
    User.objects.create(username="grace")
    assert asyncio.run(asyncio.sleep(0, "awake")) == "awake"
    page.reload()
    assert page.get_by_role("link", name="grace").is_visible()


def test_the_policy_stops_inline_scripts_and_images_from_other_origins(page, server, console_errors):
    page.goto("/admin/")
    elsewhere = server.replace("127.0.0.1", "localhost")
    page.evaluate("html => document.body.innerHTML = html", f'<img src="{elsewhere}/a.png" onerror="window.ran = 1">')
    while len(console_errors) < 2:
        page.wait_for_timeout(20)
    assert all("Content Security Policy" in text for text, _ in console_errors)
    assert page.evaluate("window.ran") is None
    console_errors.clear()
