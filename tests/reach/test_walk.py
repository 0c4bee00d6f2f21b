"""From a spreadsheet of companies to cells that can be checked against their sites, in the browser."""

import re

from playwright.sync_api import expect

from swarms.models import Mission, Result
from tests.support.browser import assert_accessible
from tests.support.services import wait_until
from tests.support.simulator import call


def model(asked):
    if not asked.tool_results:
        return call("fetch_url", url=re.search(r'"website":"(.*?)"', asked.text)[1])
    if link := re.search(r"^About: (.*)", asked.tool_results[-1], re.MULTILINE):
        return call("fetch_url", url=link[1])
    if said := re.search(r"was founded in (\d+)", asked.tool_results[-1]):
        return call("report", summary="Read.", fields={"founded": int(said[1])}, quotes={"founded": said[0]})
    return call("report", summary="Nothing.", fields={"founded": None})


def test_company_sites_become_a_table_with_quotes(page, engine, simulator, internet, loopback_listed):
    home = "<nav><a href='/about'>About</a></nav><h1>Welcome</h1>"
    acme = internet.site("acme.test", {"/": home, "/about": "<p>Acme was <b>founded</b>\n in 1949, in Ohio.</p>"})
    globex = internet.site("globex.test", {"/": (403, {}, b"")})
    sheet = f"company,website\nAcme,{acme.url}\nGlobex Corporation,{globex.url}\n"
    simulator.play(model)

    page.goto("/launch/")
    page.get_by_label("What do you want to know?").fill("When was it founded?")
    page.set_input_files("#choose-sheet", {"name": "companies.csv", "mimeType": "", "buffer": sheet.encode()})
    expect(page.locator("#target-count")).to_have_text("2")
    page.get_by_role("button", name="Add a column").click()
    page.get_by_label("Column name").fill("founded")
    page.get_by_label("Column type").select_option("integer")
    page.get_by_text("More options").click()
    expect(page.get_by_label("Allow any public site")).not_to_be_checked()
    assert_accessible(page)
    page.get_by_role("button", name="Launch").click()
    wait_until(lambda: Mission.objects.exclude(finished=None).exists())

    blocked = Result.objects.get(position=1)
    assert blocked.status == "failed" and "blocked the request" in blocked.error
    assert Result.objects.get(position=0).coverage == 1
    page.locator("#results-body").get_by_text(re.compile("^1,?949$")).click()
    expect(page.get_by_text(f"{acme.url}/about").first).to_be_visible()
    expect(page.locator("mark").first).to_have_text("was founded in 1949")
