import pytest
from playwright.sync_api import expect

from agents.heads.resolver import resolve_head
from agents.models import HeadEdit, Provider
from tests.support.browser import assert_accessible

pytestmark = pytest.mark.usefixtures("head_files")


def test_a_person_edits_a_head_and_resets_the_edit(page):
    page.goto("/admin/agents/headedit/")
    page.get_by_role("link", name="reviewer").click()
    page.get_by_label("Micro-agent steps").fill("3")
    page.locator("[name=tools][value=bash]").check()
    page.get_by_role("button", name="Save and continue editing").click()
    steps = page.locator("[data-field=micro_steps]")
    expect(steps).to_contain_text("edited here")
    assert HeadEdit.objects.get().changes.keys() == {"micro_steps", "tools"}

    steps.get_by_label("Reset").check()
    page.get_by_role("button", name="Save and continue editing").click()
    expect(steps).not_to_contain_text("edited here")
    assert (resolve_head("reviewer").micro_steps, "bash" in resolve_head("reviewer").tools) == (5, True)

    page.get_by_role("link", name="Reset all edits").click()
    page.get_by_role("button", name="Yes, remove it").click()
    expect(page.get_by_text("follows its files again")).to_be_visible()
    assert not HeadEdit.objects.exists()


def test_a_person_reviews_and_trusts_a_project(page, head_files):
    head_files.in_project({"scout": {"prompt": "Look around.", "tools": ["bash"]}})
    page.goto("/admin/agents/headedit/")
    page.get_by_role("link", name="Review it").click()
    expect(page.get_by_role("main")).to_contain_text("scout: tools gains bash")
    page.get_by_role("button", name="Trust this content").click()
    page.get_by_role("link", name="scout").click()
    expect(page.get_by_label("Prompt")).to_be_disabled()
    expect(page.get_by_label("Micro-agent steps")).to_be_editable()


def test_a_person_connects_a_provider_and_tests_it(page, simulator):
    page.goto("/admin/agents/provider/add/")
    page.get_by_label("Service").select_option("vLLM")
    page.get_by_label("Base URL").fill(f"{simulator.url}/v1")
    page.get_by_label("API key").fill("sk-planted")
    page.get_by_label("Default model").fill("org/model")
    page.get_by_role("button", name="Save and test connection").click()
    expect(page.get_by_text("The test of vllm passed. vllm/org/model answered")).to_be_visible()
    assert "sk-planted" not in page.content()
    assert Provider.objects.get().is_default


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_pages_are_accessible_and_keep_to_the_security_policy(page, console_errors, scheme):
    page.emulate_media(color_scheme=scheme)
    paths = [f"agents/{path}" for path in ("headedit/", "headedit/ops/change/", "provider/", "provider/add/")]
    for path in ("", *paths, "agents/workspace/add/", "internet/searchservice/", "internet/searchservice/add/"):
        page.goto(f"/admin/{path}")
        assert not console_errors
        assert_accessible(page)
        console_errors.clear()  # axe inlines the stylesheets that use @import, which the policy refuses


def test_the_first_page_says_what_each_page_is_for_and_the_menu_marks_the_open_one(page):
    page.goto("/admin/")
    cards = page.locator(".pages a")
    expect(cards.first).to_contain_text("Providers")
    assert all(cards.locator("span").all_inner_texts())
    cards.filter(has_text="Search services").click()
    expect(page.get_by_role("main")).to_contain_text("Until one is added, agents cannot search.")
    expect(page.locator(".menu [aria-current]")).to_have_text("Search services")
