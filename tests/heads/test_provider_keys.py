import pickle

import pytest
from django.contrib.admin.models import LogEntry
from django.core import serializers
from django.db import connection
from django.views.debug import ExceptionReporter

from agents.errors import Refusal
from agents.models import Provider
from agents.providers import resolve_endpoint
from tests.support.services import free_port

KEY = "sk-planted-marker"
PROVIDERS = "/admin/agents/provider/"
FORM = {"preset": "openai", "name": "p", "overrides-TOTAL_FORMS": 0, "overrides-INITIAL_FORMS": 0}


@pytest.fixture
def change(admin_client):
    admin_client.post(f"{PROVIDERS}add/", FORM | {"api_key": f" {KEY}\n"})
    return lambda **values: admin_client.post(f"{PROVIDERS}{Provider.objects.get().pk}/change/", FORM | values)


def key_in_use():
    return resolve_endpoint("p/m").api_key


def test_a_key_is_nowhere_in_the_clear(admin_client, change):
    provider = Provider.objects.get()
    with connection.cursor() as cursor:
        cursor.execute("select * from agents_provider")
        seen = [cursor.fetchall(), vars(provider), pickle.dumps(provider), resolve_endpoint("p/m")]
    seen += [serializers.serialize("json", [provider]), change(api_key=KEY, name="").text]
    seen += [admin_client.get(PROVIDERS + path).text for path in ("", f"{provider.pk}/change/")]
    assert KEY not in repr([*seen, list(LogEntry.objects.values())])
    assert key_in_use() == KEY


def test_an_empty_box_keeps_the_key_and_it_can_be_replaced_or_removed(change):
    assert change(default_model="other").status_code == 302
    assert key_in_use() == KEY
    change(api_key="sk-new")
    assert key_in_use() == "sk-new"
    change(**{"api_key-clear": "on"})
    assert key_in_use() == ""


@pytest.mark.parametrize("move", [{"base_url": "http://127.0.0.1:1/v1"}, {"preset": "llamacpp"}])
def test_a_stored_key_does_not_follow_a_provider_to_a_new_address(change, move):
    assert "not sent to a new address" in change(**move).text
    assert resolve_endpoint("p/m").base_url == "https://api.openai.com/v1"
    change(**move, api_key="sk-new")
    assert (Provider.objects.get().url.startswith("http://127.0.0.1"), key_in_use()) == (True, "sk-new")


def test_a_form_that_comes_back_asks_for_the_key_again(change):
    assert "Enter it again" in change(api_key="sk-new", name="demo").text
    assert "Copy it again" in change(api_key="sk new").text


def test_a_key_is_not_in_the_report_of_a_crash(admin_client, change, monkeypatch):
    monkeypatch.setattr(Provider, "save", lambda *_: 1 / 0)
    admin_client.raise_request_exception = False
    response = change(api_key=KEY)
    report = ExceptionReporter(response.wsgi_request, *response.exc_info)
    assert KEY not in report.get_traceback_html() + report.get_traceback_text() + response.text


def test_another_secret_key_gives_a_clear_refusal_and_loses_nothing(change, settings):
    original, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    with pytest.raises(Refusal, match="enter the key again"):
        key_in_use()
    Provider.objects.get().save()
    settings.SECRET_KEY = original
    assert key_in_use() == KEY


def test_a_backup_restores_the_key(change):
    backup = serializers.serialize("json", Provider.objects.all())
    Provider.objects.all().delete()
    next(serializers.deserialize("json", backup)).save()
    assert key_in_use() == KEY


def test_a_failed_connection_test_says_so_without_the_key(admin_client):
    provider = Provider.objects.create(
        name="p", preset="llamacpp", base_url=f"http://127.0.0.1:{free_port()}", api_key=KEY
    )
    page = admin_client.post(
        PROVIDERS, {"action": "test_connection", "_selected_action": provider.pk}, follow=True
    ).text
    assert "The test of p failed" in page and KEY not in page
