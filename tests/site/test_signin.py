import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver

from hydra_site.signin import first_admin, link_for
from tests.support.browser import assert_accessible

pytestmark = pytest.mark.django_db
PASSWORD = "seven heads grow back"


@pytest.fixture
def ada():
    return User.objects.create_user("ada", password=PASSWORD, is_staff=True)


def is_signed_in(client):
    return "_auth_user_id" in client.session


def test_the_first_admin_has_no_password_and_is_made_only_for_a_new_installation():
    admin = first_admin()
    assert admin.is_superuser
    assert not admin.has_usable_password()
    assert first_admin() == admin
    User.objects.update(is_active=False)
    assert first_admin() is None


def test_a_link_works_once_even_within_a_second_of_the_last_sign_in(ada):
    for _ in range(3):
        ada.refresh_from_db()
        link, first, second = link_for(ada), Client(), Client()
        assert first.head(link).status_code == 405
        assert first.get(link).url == "/"
        assert second.get(link).status_code == 403
        assert (is_signed_in(first), is_signed_in(second)) == (True, False)


def test_a_link_is_for_one_active_person_and_expires(client, ada, admin_user, settings):
    link = link_for(ada)
    assert client.get(link.replace(f"/{ada.pk}/", f"/{admin_user.pk}/")).status_code == 403
    User.objects.update(is_active=False)
    assert client.get(link).status_code == 403
    User.objects.update(is_active=True)
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert client.get(link).status_code == 403


@pytest.mark.parametrize("form", ["/login/", "/admin/login/"])
def test_five_wrong_passwords_block_that_account_from_that_address(client, ada, form):
    for _ in range(5):
        client.post(form, {"username": "ada", "password": "wrong"})
    right = {"username": "ada", "password": PASSWORD}
    blocked = client.post(form, right, headers={"X-Forwarded-For": "192.0.2.9"})
    assert (blocked.status_code, is_signed_in(client)) == (429, False)
    assert "15 minutes" in blocked.text
    client.post(form, right, REMOTE_ADDR="192.0.2.1")
    assert is_signed_in(client)


def test_behind_the_proxy_the_block_goes_by_the_address_that_the_proxy_added(client, ada, settings):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

    def attempt(password, chain):
        return client.post("/login/", {"username": "ada", "password": password}, headers={"X-Forwarded-For": chain})

    for number in range(5):
        attempt("wrong", f"198.51.100.{number}, 192.0.2.1")
    assert attempt(PASSWORD, "192.0.2.1").status_code == 429
    assert attempt(PASSWORD, "192.0.2.2").status_code == 302


def paths(patterns, prefix="/"):
    for pattern in patterns:
        path = prefix + re.sub(r"<[^>]+>", "1", str(pattern.pattern))
        yield from paths(pattern.url_patterns, path) if isinstance(pattern, URLResolver) else [path]


def test_a_stranger_is_shown_nothing_but_sign_in_health_and_the_apis_schema(client):
    shown = {path for path in paths(get_resolver().url_patterns) if client.get(path).status_code == 200}
    assert shown == {"/login/", "/admin/login/", "/healthz", "/api/openapi.json"}


def test_a_page_whose_session_has_ended_goes_to_sign_in(page, console_errors):
    page.goto("/workers/")
    page.context.clear_cookies()
    page.wait_for_url("/login/?next=/workers/")
    console_errors.clear()  # the refused request


def test_changing_a_password_needs_the_old_one(client, ada):
    client.force_login(ada)
    client.post("/password/", {"new_password1": "another long one", "new_password2": "another long one"})
    ada.refresh_from_db()
    assert ada.check_password(PASSWORD)


def test_a_person_follows_a_link_sets_a_password_and_signs_in_with_it(visitor, server, settings):
    settings.HYDRA_URL = server
    visitor.goto(link_for(first_admin()))
    visitor.goto("/admin/password_change/")
    assert_accessible(visitor)
    visitor.get_by_label("New password", exact=True).fill(PASSWORD)
    visitor.get_by_label("confirmation").fill(PASSWORD)
    visitor.get_by_role("button", name="Save password").click()
    visitor.get_by_text("Your password is saved.").wait_for()
    visitor.get_by_role("button", name="Sign out").click()
    visitor.wait_for_url("/login/")

    visitor.goto("/workers/")
    assert_accessible(visitor)
    visitor.get_by_label("Username").fill("admin")
    visitor.get_by_label("Password").fill(PASSWORD)
    visitor.get_by_role("button", name="Sign in").click()
    visitor.wait_for_url("/workers/")
