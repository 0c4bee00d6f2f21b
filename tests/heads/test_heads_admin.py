import json

import pytest
from django.contrib.auth.models import Permission

from agents.heads.resolver import resolve_head, resolve_heads
from agents.models import HeadEdit
from agents.sources.models import DataSource

HEADS = "/admin/agents/headedit/"

pytestmark = pytest.mark.usefixtures("head_files")


def form_data(client, path):
    """What a browser would send back if the person touched nothing."""
    from lxml.html import fromstring

    [form] = fromstring(client.get(HEADS + path).text).xpath("//form[@id='headedit_form']")
    data = {}
    for name, value in form.form_values():
        data.setdefault(name, []).append(value.removeprefix("\n").replace("\n", "\r\n"))
    return data


def save(client, name, changes):
    return client.post(f"{HEADS}{name}/change/", form_data(client, f"{name}/change/") | changes)


def edits():
    return dict(HeadEdit.objects.values_list("name", "changes"))


def test_every_head_is_listed_with_the_problems_in_files(admin_client, head_files):
    head_files.package("scout", {"my_scout": {"prompt": "Look.", "description": "<b>bold</b>"}})
    head_files.user("{,}")
    page = admin_client.get(HEADS).text
    assert all(f">{name}</a>" in page for name in resolve_heads())
    assert "not valid JSON" in page and "<b>bold" not in page
    assert admin_client.get(f"{HEADS}my_5Fscout/change/").status_code == 200


def test_only_a_data_source_that_exists_can_be_ticked(admin_client):
    DataSource.objects.create(name="sales")
    assert save(admin_client, "ops", {"data_sources": ["sale"]}).status_code == 200
    assert save(admin_client, "ops", {"data_sources": ["sales"]}).status_code == 302
    assert edits() == {"ops": {"data_sources": ["sales"]}}


def test_saving_an_untouched_head_stores_nothing(admin_client, head_files):
    head_files.user({"ops": {"tools": ["gone__tool", "read"], "temperature": 0.3, "dataSources": ["a", "b"]}})
    for name in ("general", "ops"):
        assert save(admin_client, name, {}).status_code == 302
    assert edits() == {}


def test_a_row_holds_only_what_differs_from_below(admin_client):
    save(admin_client, "ops", {"model": "a/b/c", "authority.mutate": "prohibited", "keeps_notes": "on"})
    assert edits() == {"ops": {"model": "a/b/c", "authority.mutate": "prohibited", "keeps_notes": True}}
    save(admin_client, "ops", {"authority.mutate": "ask", "reset-keeps_notes": "on"})
    assert edits() == {"ops": {"model": "a/b/c"}}
    save(admin_client, "ops", {"reset-model": "on"})
    assert edits() == {}


def test_a_file_that_changes_while_the_form_is_open_is_not_undone(admin_client, head_files):
    data = form_data(admin_client, "ops/change/")
    head_files.user({"ops": {"prompt": "Newer.", "tools": ["ls"], "keepsNotes": True}})
    admin_client.post(f"{HEADS}ops/change/", data | {"micro_steps": "7"})
    assert edits() == {"ops": {"micro_steps": 7}}


def test_a_ticked_tool_that_is_not_registered_now_is_kept(admin_client):
    HeadEdit.objects.create(name="ops", changes={"tools": ["gone__tool"]})
    save(admin_client, "ops", {"tools": [*form_data(admin_client, "ops/change/")["tools"], "read"]})
    assert resolve_head("ops").tools == ("gone__tool", "read")


def test_what_the_project_pins_cannot_be_edited(admin_client, head_files):
    head_files.in_project({"ops": {"model": "a/pinned", "tools": ["read"]}})
    assert "model" not in form_data(admin_client, "ops/change/")
    save(admin_client, "ops", {"model": "a/mine", "tools": ["bash"], "micro_steps": "3"})
    assert edits() == {"ops": {"micro_steps": 3}}


@pytest.mark.parametrize("wrong", [{"max_steps": "29"}, {"model": "gpt"}, {"temperature": "3"}, {"prompt": " "}])
def test_a_wrong_value_is_refused_at_its_field(admin_client, wrong):
    assert save(admin_client, "ops", wrong).context["form"].errors.keys() == wrong.keys()
    assert edits() == {}


def test_a_head_is_added_exported_and_deleted(admin_client):
    data = form_data(admin_client, "add/") | {"prompt": "Look.\r\nTwice."}
    assert "has this name already" in admin_client.post(f"{HEADS}add/", data | {"name": "ops"}).text
    admin_client.post(f"{HEADS}add/", data | {"name": "scout"})
    assert json.loads(admin_client.get(f"{HEADS}hydra.json").text) == {"heads": {"scout": {"prompt": "Look.\nTwice."}}}
    admin_client.post(f"{HEADS}scout/delete/", {"post": "yes"})
    assert "scout" not in resolve_heads()


def test_only_a_person_who_may_change_heads_can_edit_or_trust(client, django_user_model, head_files):
    head_files.in_project({"scout": {"prompt": "Look."}})
    user = django_user_model.objects.create_user("clerk", is_staff=True)
    client.force_login(user)
    assert {client.get(HEADS + path).status_code for path in ("", "hydra.json", "ops/change/")} == {403}
    user.user_permissions.add(Permission.objects.get(codename="view_headedit"))
    assert {client.get(HEADS + path).status_code for path in ("", "hydra.json", "ops/change/")} == {200}
    assert {client.post(HEADS + path).status_code for path in ("project.trust", "ops/change/")} == {403}
