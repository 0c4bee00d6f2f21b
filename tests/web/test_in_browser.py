"""The product as a person uses it: Chromium, daphne, Celery and the engine, with only the model simulated."""

import asyncio
import threading

import pytest
from playwright.sync_api import expect

from agents.heads.head import Head
from swarms.missions import control
from swarms.models import Mission
from tests.support.browser import assert_accessible
from tests.support.simulator import call, fail, raw, say


class Gate(threading.Event):
    """Holds the model's answers until the test has seen what it wants to."""

    async def passed(self):
        while not self.is_set():
            await asyncio.sleep(0.02)


def held(gate, targets=None):
    """A parent that deploys on the mission's list, and micro-agents of which these wait at the gate."""

    async def model(asked):
        if not asked.is_micro:
            deploy = call("deploy_micro_agents", objective="Value it.", targets_from="mission")
            return say(f"**Heard:** {asked.user_texts[-1][:20]}") if asked.step else deploy
        if targets is None or asked.target in targets:
            await gate.passed()
        return None

    return model


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_sign_in_edit_a_head_launch_and_watch_the_swarm_finish(engine, simulator, visitor, admin_user, files):
    page, gate, documents = visitor, Gate(), files(14)
    simulator.play(held(gate, documents["targets"][9:]))
    page.goto("/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("password")
    button(page, "Sign in").click()

    page.get_by_role("link", name="Admin", exact=True).click()
    page.goto("/admin/agents/headedit/general/change/")
    page.get_by_label("Prompt", exact=False).first.fill("You value documents for an auction house.")
    button(page, "Save").click()

    page.goto("/")
    page.get_by_role("main").get_by_role("link", name="New mission").click()
    page.locator("#id_goal").fill("What is each worth?")
    page.locator("#choose-files").set_input_files(sorted(documents["folder"].iterdir()))
    expect(page.locator("#preview")).to_contain_text("14")
    page.locator("[name=mode][value=run]").check()
    button(page, "Launch").click()

    expect(page.locator("#swarm")).to_contain_text("9 of 14 finished")
    expect(button(page, "Running 5")).to_be_visible()
    expect(page.locator("[data-gauge=heavy] .num")).to_contain_text(" of ")
    page.evaluate("window.neverReloaded = true")
    gate.set()

    expect(page.locator("#digest")).to_contain_text("14 targets, 14 success")
    expect(page.locator("#answer strong")).to_have_text("Heard:")
    expect(page.locator("#status")).to_have_text("Succeeded")
    expect(button(page, "Success 14")).to_be_visible()
    expect(page.locator("#results")).to_contain_text("doc0013.txt")
    assert page.evaluate("window.neverReloaded")
    assert all("auction house" in asked.system for asked in simulator.requests)


def test_with_no_provider_the_first_page_runs_the_sample(engine, simulator, page, monkeypatch):
    for name in simulator.env:
        monkeypatch.delenv(name)
    page.goto("/")
    expect(page.get_by_role("link", name="Connect a provider")).to_be_visible()
    assert_accessible(page)

    button(page, "Run the sample mission").click()

    expect(page.locator("#status")).to_have_text("Succeeded", timeout=60_000)
    expect(page.locator("#state")).to_contain_text("Demo, no LLM")
    page.goto("/missions/")
    expect(page.locator("#found")).to_contain_text("Demo, no LLM")
    assert not simulator.requests


def test_a_reload_or_a_dropped_socket_loses_nothing(engine, simulator, page, files):
    gate, documents, sockets, online = Gate(), files(6), [], threading.Event()
    simulator.play(held(gate, documents["targets"][4:]))
    mission = engine.launch(**documents)

    def carry(socket):
        if online.is_set():
            sockets.append(socket)
            socket.connect_to_server()
        else:
            socket.close(code=1001)

    online.set()
    page.route_web_socket(f"**/ws/missions/{mission.pk}/*", carry)
    for _ in range(2):
        page.goto(mission.get_absolute_url())
        expect(page.locator("#swarm")).to_contain_text("4 of 6 finished")

    online.clear()
    sockets[-1].close(code=1001)
    expect(page.locator("#offline")).to_be_visible()
    gate.set()
    engine.wait(mission)
    online.set()

    expect(button(page, "Success 6")).to_be_visible()
    expect(page.locator("#status")).to_have_text("Succeeded")
    expect(page.locator("#offline")).to_be_hidden()


def test_a_refresh_that_meets_a_failing_server_is_made_again(stored_mission, page, console_errors):
    mission = stored_mission()
    page.goto(mission.get_absolute_url())
    page.route("**/parts/state/", lambda route: route.fulfill(status=502), times=1)

    control.stop(mission)

    expect(page.locator("#status")).to_have_text("Cancelled")
    expect(page.locator("#toasts")).to_be_empty()
    assert {"502" in text for text, _ in console_errors} == {True}
    console_errors.clear()


def test_the_keyboard_opens_an_agent_whose_discarded_text_disappears(engine, simulator, page, files):
    opened, retried, tries = Gate(), Gate(), []

    async def model(asked):
        if asked.target == "doc0001.txt" and not asked.step:
            tries.append(asked)
            await (opened if len(tries) == 1 else retried).passed()
            if len(tries) == 1:
                return raw({"choices": [{"index": 0, "delta": {"content": "A false start"}}]}, 4, drop=True)
        return None

    simulator.play(model)
    page.goto(engine.launch(mode="map", **files(3)).get_absolute_url())
    expect(button(page, "Success 2")).to_be_visible()
    page.locator("canvas").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#map-caption")).to_have_text("2 · doc0001.txt · Step 1 of 5")
    page.keyboard.press("Enter")
    drawer = page.locator("#drawer")
    expect(drawer).to_contain_text("Target: doc0001.txt")

    opened.set()
    expect(drawer).to_contain_text("A false start")
    expect(drawer).not_to_contain_text("A false start")
    retried.set()
    expect(drawer).to_contain_text("Document 1 is worth 10 dollars.")
    expect(drawer.locator(".badge").first).to_have_text("Success")
    page.keyboard.press("Escape")
    expect(page.locator("canvas")).to_be_focused()


def test_trial_pause_stop_and_retry(engine, simulator, page, files):
    gate, documents = Gate(), files(8)
    simulator.play(held(gate, documents["targets"][1:3]))
    page.goto(engine.launch(mode="map", trial=True, **documents).get_absolute_url())

    expect(page.locator("#state")).to_contain_text("The other 5 should take about")
    expect(page.locator("#results tbody tr")).to_have_count(8)
    page.get_by_role("link", name="its rows").click()
    expect(page.locator("#results tbody tr")).to_have_count(3)
    button(page, "Continue").click()
    expect(button(page, "Success 6")).to_be_visible()
    button(page, "Pause").click()
    expect(button(page, "Pending 2")).to_be_visible()
    button(page, "Resume").click()
    expect(button(page, "Running 2")).to_be_visible()
    button(page, "Stop").click()
    expect(button(page, "Cancelled 2")).to_be_visible()
    gate.set()
    button(page, "Retry 2 unfinished").click()

    expect(button(page, "Success 8")).to_be_visible()
    expect(page.locator("#status")).to_have_text("Succeeded")


def test_raise_the_budget_follow_up_share_and_delete(engine, simulator, page, files, people):
    simulator.play(held(Gate(), ()))
    page.goto(engine.launch(budget_usd=0.0001, **files(2)).get_absolute_url())
    expect(page.locator("#state")).to_contain_text("Paused at its budget")
    page.get_by_label("New budget in dollars").fill("2")
    button(page, "Resume").click()
    expect(page.locator("#status")).to_have_text("Succeeded")
    expect(page.locator("#figures")).to_contain_text("Budget $2.00")

    page.get_by_placeholder("Ask a follow-up").fill("And in euros?")
    button(page, "Send").click()
    expect(page.locator("#answer")).to_contain_text("Heard: And in euros?")
    expect(page.get_by_label("Message to the parent")).to_be_empty()

    button(page, "Share").click()
    for name, outcome in (("freind", "Nobody signs in as"), ("friend", "Remove")):
        page.get_by_label("User name").fill(name)
        button(page, "Add").click()
        expect(page.locator("#dialog")).to_contain_text(outcome)
    assert Mission.objects.get().shared_with.get() == people["friend"]
    page.keyboard.press("Escape")

    page.get_by_label("More actions").click()
    button(page, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("No missions yet")).to_be_visible()


def test_the_run_tree_leads_to_a_coordinators_swarm(engine, simulator, page):
    gate = Gate()

    async def model(asked):
        if "deploy_micro_agents" in asked.tools and not asked.step:
            subs = [{"target": f"{asked.target or 'region'}-{number}"} for number in range(3 if asked.target else 2)]
            return call("deploy_micro_agents", objective="Survey.", sub_missions=subs, coordinators=True)
        await gate.passed()
        return call("report", summary="Seen.") if asked.target else say("Surveyed.")

    simulator.play(model)
    page.goto(engine.launch(head=Head("deep", tools=("deploy_micro_agents",), hierarchical=True)).get_absolute_url())
    expect(button(page, "Running 2")).to_be_visible()
    gate.set()
    expect(button(page, "Success 2")).to_be_visible()

    page.locator("#tree").get_by_role("link", name="Swarm 3").click()

    expect(page.locator("#swarm")).to_contain_text("Swarm 3 3 of 3 finished")
    page.locator("#tree").get_by_role("button", name="region-1").click()
    expect(page.locator("#drawer")).to_contain_text("deploy_micro_agents")


def test_the_overview_follows_missions_and_the_list_searches_as_you_type(stored_mission, page):
    page.goto("/")
    control.pause(stored_mission(goal="Count the crates."), "Held for a check.")
    expect(page.get_by_role("main")).to_contain_text("Held for a check.")

    page.goto("/missions/")
    page.get_by_label("Search missions").fill("barrels")
    expect(page.get_by_text("No mission matches")).to_be_visible()
    page.get_by_label("Search missions").fill("crates")
    expect(page.get_by_role("link", name="Count the crates.")).to_be_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_pages_are_accessible_and_fit_the_screen(engine, simulator, page, files, scheme, width):
    usual = held(Gate(), ())
    simulator.play(lambda asked: fail(400, "Refused") if asked.target == "doc0001.txt" else usual(asked))
    ended, paused = engine.run(**files(3)), engine.run(mode="map", trial=True, **files(60))
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size({"width": width, "height": 800})

    for path in ("/", "/missions/", paused.get_absolute_url(), ended.get_absolute_url()):
        page.goto(path, wait_until="networkidle")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    page.locator("#fall-0").click()
    expect(page.locator("#agent")).to_be_visible()
    assert_accessible(page)
