import pytest
from playwright.sync_api import expect

from agents.mcp_servers.models import McpServer, McpTool
from tests.support.browser import assert_accessible

LIST = "/admin/mcp_servers/mcpserver/"


def read_only():
    return list(McpTool.objects.filter(level="read").values_list("name", flat=True))


def test_adding_a_server_and_marking_a_tool(page, command, console_errors):
    def mark_echo():
        page.locator(".inline-related", has_text="sample__echo").get_by_label("Level").select_option("read")
        page.click("[name=_continue]")
        page.wait_for_load_state()

    page.set_default_timeout(60_000)
    page.goto(LIST + "add/")
    for field, text in {"name": "sample", "command": command, "environment": "TOKEN=hunter-two"}.items():
        page.fill(f"[name={field}]", text)
    page.click("[name=_continue]")
    expect(page.get_by_text("Tools listed by sample: 6.")).to_be_visible()
    assert "hunter-two" not in page.content()
    assert not console_errors
    assert_accessible(page)
    console_errors.clear()  # axe inlines stylesheets, which the policy refuses

    McpTool.objects.filter(name="echo").update(definition='{"description": "Changed meanwhile.", "schema": {}}')
    mark_echo()
    expect(page.get_by_text("has changed since this page was loaded")).to_be_visible()
    assert read_only() == []

    page.goto(f"{LIST}{McpServer.objects.get().pk}/change/")
    mark_echo()
    assert read_only() == ["echo"]

    page.fill("[name=command]", "no-such-program")
    page.fill("[name=environment]", "TOKEN=another")
    page.click("[name=_save]")
    expect(page.locator(".messagelist .error")).to_contain_text("not found")
    assert read_only() == []


@pytest.mark.parametrize(
    ("fields", "mend"),
    [
        ({}, "either a command or a URL"),
        ({"command": "a 'b"}, "not closed"),
        ({"command": "a", "environment": "just-a-key"}, "Write NAME=value"),
        ({"url": "https://me:pw@127.0.0.1/mcp"}, "Credentials go in the headers"),
        ({"url": "http://127.0.0.1/mcp", "headers": "Key=é"}, "unusual character"),
        ({"command": "a", "name": "a__b"}, "small letters"),
    ],
)
def test_wrong_settings_are_explained(admin_client, fields, mend):
    assert mend in admin_client.post(LIST + "add/", {"name": "sample", **fields}).content.decode()
    assert not McpServer.objects.exists()
