import json
import re

import pytest
from playwright.sync_api import expect

from agents.errors import Refusal
from agents.models import Workspace
from agents.sources.models import DataSource
from swarms.missions import control
from swarms.missions.launch import Launch, launch
from swarms.models import Mission
from tests.support.browser import assert_accessible


def test_a_person_needs_the_grant_and_the_head_the_source(federation, django_user_model):
    user = django_user_model.objects.create(username="ana")
    with pytest.raises(Refusal, match="'west' is not a silo"):
        federation.launch(owner=user)
    with pytest.raises(Refusal, match="may not query north"):
        federation.launch(head="researcher")
    with pytest.raises(Refusal, match="may not use the workspace west"):
        launch(Launch("Copy it.", owner=user, options=federation.launch().options))

    user.workspaces.set(Workspace.objects.all())
    control.stop(mission := federation.launch(owner=user))
    user.workspaces.clear()
    with pytest.raises(Refusal, match="may not use the workspace west"):
        control.steer(mission, "Look again.")


def test_silos_come_with_no_other_files_or_targets(federation):
    for other in ({"workspace": "west"}, {"targets": ["north"]}, {"folder": federation.folder}):
        with pytest.raises(Refusal, match="Leave out other targets"):
            federation.launch(**other)


def test_silos_that_could_see_each_other_are_refused(federation, tmp_path):
    Workspace.objects.create(name="around", path=tmp_path)
    for inner in ("west", "north"):
        with pytest.raises(Refusal, match="overlap on disk"):
            federation.launch(silos=["around", inner])

    DataSource.objects.filter(name="north").update(address=DataSource.objects.get(name="south").address + "_2")
    with pytest.raises(Refusal, match="one PostgreSQL role"):
        federation.launch()


def test_from_the_launch_page(federation, engine, page):
    page.goto("/launch/")
    page.fill("[name=goal]", "Find the markers.")
    page.select_option("[name=head]", "auditor")
    page.click("#more-options summary")
    for name in federation.markers:
        page.check(f"[name=silo][value={name}]")
    page.get_by_label("One agent per target").check()
    expect(page.locator("#target-count")).to_have_text("3")
    assert_accessible(page)
    page.press("[name=goal]", "Control+Enter")

    expect(page).to_have_url(re.compile("/missions/"))
    engine.wait(Mission.objects.get())
    federation.assert_apart()


def test_from_the_terminal(hydra, simulator):
    for name in ("east", "west"):
        (folder := hydra.project / name).mkdir()
        hydra.python(f"from agents.models import Workspace; Workspace.objects.create(name='{name}', path='{folder}')")

    done = hydra.run(
        "map", "Look.", "--head", "reviewer", "--silo", "east", "--silo", "west", "--json", **simulator.env
    )

    assert [row["target"] for row in json.loads(done.out)["swarms"][0]["results"]] == ["east", "west"], done.err
