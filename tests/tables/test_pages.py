import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def test_sort_filter_evidence_and_export_on_the_mission_page(page, contracts):
    page.goto(contracts.mission.get_absolute_url())
    card = page.locator("#results-card")
    targets = card.locator("tbody th")
    expect(targets).to_have_count(5)
    assert_accessible(page)
    card.get_by_role("button", name="amount").click()
    card.locator("th[aria-sort=ascending] button").click()
    expect(targets.first).to_have_text("b.pdf")
    card.get_by_label("Filter").fill("amount > 100")
    expect(targets).to_have_text(["b.pdf", "a.pdf"])

    card.locator(".table-wrap").evaluate("wrap => wrap.scrollLeft = 40")
    contracts.results.filter(target="c.pdf").update(fields={"amount": 950})
    page.evaluate("document.body.dispatchEvent(new CustomEvent('hydra', {detail: 'progress'}))")
    expect(targets).to_have_text(["b.pdf", "c.pdf", "a.pdf"])
    expect(card.get_by_label("Filter")).to_be_focused()
    expect(card.locator(".table-wrap")).to_have_js_property("scrollLeft", 40)

    card.get_by_text("Export").click()
    with page.expect_download() as download:
        card.get_by_role("link", name="JSON Lines").click()
    assert len(download.value.path().read_text().splitlines()) == 3
    card.get_by_role("button", name="900").click()
    expect(page.locator("#drawer mark")).to_have_text("fee of 900")
    expect(page.locator("#drawer")).to_contain_text("a.pdf, page 2, line 41")
    page.keyboard.press("Escape")
    card.get_by_role("button", name="Leads").click()
    expect(card.locator("td.wide")).to_have_text(["High fee", "Odd"])


def test_a_stranger_reaches_nothing(client, django_user_model, contracts):
    stranger = django_user_model.objects.create_user("stranger")
    client.force_login(stranger)
    urls = [f"/missions/{contracts.mission_id}/results/1/{tail}" for tail in ("", "0/?field=amount", "export.csv")]
    assert [client.get(url).status_code for url in urls] == [404] * 3
    contracts.mission.shared_with.add(stranger)
    assert [client.get(url).status_code for url in urls] == [200] * 3


@pytest.mark.parametrize(("asked", "shown"), [("2", "cd"), ("9" * 30, "e"), ("x", "ab"), ("0", "e")])
def test_a_page_that_does_not_exist_gives_one_that_does(admin_client, contracts, monkeypatch, asked, shown):
    monkeypatch.setattr("swarms.tables.views.PAGE_SIZE", 2)
    answer = admin_client.get(f"/missions/{contracts.mission_id}/results/1/", {"filter": "row > 0", "page": asked})
    assert "".join(row["result"].target[0] for row in answer.context["rows"]) == shown
