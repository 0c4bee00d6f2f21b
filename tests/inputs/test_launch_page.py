import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from agents.models import Workspace
from swarms.inputs import views
from swarms.inputs.models import Upload
from swarms.models import Mission
from tests.support.browser import assert_accessible

MISSION_PAGE = re.compile("/missions/")


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def zipped(name, files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return file(name, stream.getvalue())


@pytest.fixture
def form(page, engine):
    page.goto("/launch/")
    return page


def launched(page):
    expect(page).to_have_url(MISSION_PAGE)
    return Mission.objects.first()


def test_a_large_folder_arrives_whole_and_a_bad_zip_costs_nothing_else(form, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for number in range(520):
        (folder / f"{number}.txt").write_text(str(number))
    form.set_input_files("#choose-folder", folder)
    expect(form.locator("#target-count")).to_have_text("520", timeout=30_000)
    form.set_input_files("#choose-files", [zipped("bad.zip", {"../a": ""}), file("<i>.pdf", b"no")])
    expect(form.locator("#upload-problem")).to_contain_text("bad.zip: The path '../a' leads outside")
    expect(form.locator("#target-count")).to_have_text("521")
    expect(form.locator("#unreadable")).to_contain_text("<i>.pdf")
    assert_accessible(form)
    form.get_by_role("button", name="Remove docs").click()
    expect(form.locator("#target-count")).to_have_text("1")


def test_a_dropped_spreadsheet_asks_what_is_in_doubt(form):
    drop = """() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["Firma;Ort\\nAcme;Oslo\\nGlobex;Bern"], "in.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    form.evaluate(drop)
    expect(form.locator("#preview")).to_contain_text("could be headings or the first target")
    form.get_by_label("Headings").select_option("1")
    form.get_by_label("Targets are in").select_option("Ort")
    expect(form.locator(".target-list li").first).to_have_text(re.compile(r"Oslo\s+Acme"))
    form.emulate_media(color_scheme="dark", reduced_motion="reduce")
    assert_accessible(form)
    form.fill("#id_goal", "Where is it?")
    form.get_by_role("button", name="Launch").click()
    first = launched(form).swarms.get().results.first()
    assert (first.target, first.cells) == ("Oslo", [["Firma", "Acme"]])


def test_nothing_is_lost_to_an_error_a_reload_or_signing_in_again(form, console_errors):
    form.set_input_files("#choose-files", file("a.txt", b"A"))
    expect(form.locator("#target-count")).to_have_text("1")
    form.click("#add-column")
    form.keyboard.type("risk")
    form.get_by_label("Column type").select_option("choice")
    form.get_by_label("Choices").fill("low, high")
    form.get_by_role("button", name="Launch").click()
    expect(form.locator("#refusal")).to_contain_text("The goal is empty")

    form.fill("#id_goal", "How risky?")
    cookies = form.context.cookies()
    form.context.clear_cookies(name=next(cookie["name"] for cookie in cookies if "session" in cookie["name"]))
    form.keyboard.press("Control+Enter")
    expect(form).to_have_url(re.compile("next="))
    console_errors.clear()  # of the refused request
    form.context.add_cookies(cookies)
    form.goto("/launch/")
    expect(form.locator("#target-count")).to_have_text("1")
    form.get_by_role("button", name="Launch").dblclick()
    mission = launched(form)
    assert (mission.goal, mission.mode, mission.fields[0].choices) == ("How risky?", "map", ("low", "high"))
    assert (Mission.objects.count(), Upload.objects.count()) == (1, 1)
    form.goto("/launch/")
    expect(form.locator("#id_goal")).to_be_empty()


def test_running_again_keeps_all_but_the_inputs(page, engine):
    earlier = engine.map(["a"], "Find it.", head="reviewer", fields=["risk:choice(a,b):How bad"], budget_usd=2)
    page.goto(f"/launch/?like={earlier.pk}")
    page.get_by_role("radio", name="List").check()
    page.get_by_label("One target on each line").fill("b\nc")
    page.get_by_role("button", name="Launch").click()
    again = launched(page)
    assert (again.goal, again.head_name, again.fields) == (earlier.goal, "reviewer", earlier.fields)
    assert (again.budget.limit_usd, again.swarms.get().size) == (2, 2)


def test_one_form_sent_twice_is_one_mission(admin_client, engine):
    posted = {"goal": "Look.", "head": "general", "mode": "run", "source": "files", "nonce": "1"}
    first, second, changed = (
        admin_client.post("/launch/start/", data)["HX-Redirect"] for data in (posted, posted, posted | {"goal": "B"})
    )
    assert first == second != changed


def test_a_person_sees_only_their_own_missions_and_workspaces(client, django_user_model, engine):
    Workspace.objects.create(name="payroll", path="/srv/payroll")
    client.force_login(django_user_model.objects.create(username="ada"))
    assert "payroll" not in client.get("/launch/").text
    assert client.get("/launch/", {"like": engine.run().pk}).status_code == 404


@pytest.mark.parametrize(("asked", "chosen"), [("reviewer", "reviewer"), ("nobody", "general")])
def test_a_link_can_choose_the_head(admin_client, asked, chosen):
    assert f'value="{chosen}" selected' in admin_client.get("/launch/", {"head": asked}).text


def test_a_large_input_is_read_once_for_a_page_and_afresh_for_its_launch(admin_client, engine, files, monkeypatch):
    monkeypatch.setattr(views, "LARGE", 2)
    folder = files(3)["folder"]
    Workspace.objects.create(name="docs", path=folder)
    form = {"goal": "Look.", "head": "general", "mode": "map", "nonce": "first"}
    form |= {"source": "workspace", "workspace": "docs", "glob": "*.txt"}

    def previewed(**changes):
        return admin_client.post("/launch/preview/", form | changes).context["preview"]

    first = previewed()
    (folder / "new.txt").write_text("New.")
    with_a_column = previewed(field_name="a", field_type="text", field_choices="", field_description="")
    assert with_a_column.found is first.found and with_a_column.estimate.tokens > first.estimate.tokens
    admin_client.post("/launch/start/", form)
    assert Mission.objects.get().swarms.get().size == len(previewed(nonce="reloaded").found.targets) == 4
    assert len(previewed(nonce="reloaded", glob="new.*").found.targets) == 1


def test_what_was_read_for_one_person_is_not_shown_to_another(client, people, engine, files, monkeypatch):
    monkeypatch.setattr(views, "LARGE", 2)
    Workspace.objects.create(name="docs", path=files(3)["folder"]).users.add(people["owner"])
    form = {"mode": "map", "nonce": "same", "source": "workspace", "workspace": "docs", "glob": "*.txt"}
    for person, is_shown in (("owner", True), ("stranger", False)):
        client.force_login(people[person])
        assert ("doc0000.txt" in client.post("/launch/preview/", form).text) == is_shown


def test_what_was_read_is_not_shown_once_the_grant_is_withdrawn(client, people, engine, files, monkeypatch):
    monkeypatch.setattr(views, "LARGE", 2)
    workspace = Workspace.objects.create(name="docs", path=files(3)["folder"])
    workspace.users.add(people["owner"])
    client.force_login(people["owner"])
    form = {"mode": "map", "nonce": "same", "source": "workspace", "workspace": "docs", "glob": "*.txt"}
    assert "doc0000.txt" in client.post("/launch/preview/", form).text
    workspace.users.clear()
    shown = client.post("/launch/preview/", form).text
    assert "doc0000.txt" not in shown and "You have no workspace" in shown
