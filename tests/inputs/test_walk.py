"""From a pile of files to a spreadsheet, in the browser."""

import asyncio
import csv
import io
import re
import zipfile

from playwright.sync_api import expect

from swarms.models import Mission, Result
from tests.support.browser import assert_accessible
from tests.support.services import wait_until
from tests.support.simulator import call

COUNT = 8


def test_upload_columns_trial_run_stop_retry_and_export(page, engine, simulator):
    finished, allowed = [], [5]

    async def model(asked):
        if not asked.tool_results:
            return call("read", path=asked.target)
        if len(finished) >= allowed[0]:
            await asyncio.sleep(100)
        finished.append(asked.target)
        fee = re.search(r"\d+", asked.target)[0]
        return call("report", summary="Read.", fields={"fee": int(fee)}, quotes={"fee": f"The fee is {fee} dollars"})

    simulator.play(model)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for number in range(COUNT):
            archive.writestr(f"{number}.txt", f"The fee is {number} dollars." + " More." * number)

    page.goto("/launch/")
    assert_accessible(page)
    page.get_by_label("What do you want to know?").fill("What is the fee?")
    page.set_input_files("#choose-files", {"name": "deals.zip", "mimeType": "", "buffer": stream.getvalue()})
    expect(page.locator("#target-count")).to_have_text(str(COUNT))
    page.get_by_role("button", name="Add a column").click()
    page.get_by_label("Column name").fill("fee")
    page.get_by_label("Column type").select_option("integer")
    page.get_by_role("button", name="Try on 3 first").click()

    expect(page.locator("#resume")).to_have_text("Continue")
    assert len(finished) == 3
    page.click("#resume")
    wait_until(lambda: Result.objects.filter(status="success").count() == 5)
    page.click("#stop")
    expect(page.locator("#retry")).to_have_text("Retry 3 unfinished")

    allowed[0] = COUNT
    page.click("#retry")
    wait_until(lambda: Mission.objects.get().status == "succeeded")
    assert len(finished) == len(set(finished)) == COUNT

    expect(page.locator("#results-body")).to_contain_text(f"deals/{COUNT - 1}.txt")
    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["target"], row["fee"]) for row in rows] == [(f"deals/{n}.txt", str(n)) for n in range(COUNT)]
