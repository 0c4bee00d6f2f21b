import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from agents.heads.head import Head
from agents.rails.format import parse_rail
from agents.rails.library import rail_library
from agents.rails.models import StoredRail
from swarms.approvals.deciding import decide
from swarms.approvals.models import Approval
from swarms.inputs.request import LaunchRequest
from swarms.inputs.service import start
from swarms.missions import control
from tests.support.browser import assert_accessible
from tests.support.simulator import call, say


def rail(title="Audit", names=("count_stock", "weigh_stock")):
    tasks = [
        {"task_id": number, "task_name": name, "constraints": ["- You MUST look"], "validation": f"Show {name}."}
        for number, name in enumerate(names, 1)
    ]
    return json.dumps({"title": title, "rail": tasks, "unknown": 1})


def passes(task_id, evidence="Seen.", **more):
    return call("submit_evidence", task_id=task_id, evidence=evidence, **more)


@pytest.fixture
def on_rail(engine, simulator):
    def launch(*answers, **options):
        StoredRail.objects.create(name="audit", definition=rail())
        simulator.play(*answers)
        return start(LaunchRequest(goal="Audit the shop.", options={"rail": "audit", **options}))

    return launch


def test_the_model_sees_one_task_at_a_time_and_moves_on_only_with_evidence(on_rail, engine, simulator):
    tries = [say("All done!"), passes(2), passes(1, " "), [passes(1), passes(2)], passes(2), say("Audited.")]

    mission = engine.wait(on_rail(*tries))

    assert (mission.status, mission.answer) == ("succeeded", "Audited.")
    assert ["weigh_stock" in asked.text for asked in simulator.requests] == [False] * 4 + [True] * 2
    assert "still open" in simulator.requests[1].user_texts[-1]
    assert [text.split(".")[0] for text in simulator.requests[-1].tool_results] == [
        "You are on task 1",
        "Evidence is needed: Show count_stock",
        "Passed",
        "You have not been given the next task yet",
        "Passed",
    ]


def test_a_blocked_rail_is_partial_and_goes_on_after_a_follow_up(on_rail, engine):
    blocked = passes(1, "Which shop?", blocked=True)
    mission = engine.wait(on_rail(blocked, say("Which shop?"), passes(1), passes(2), say("Audited.")))
    assert (mission.status, mission.error) == ("partial", "The rail stopped at task 1 of 2.")

    control.steer(mission, "The corner shop.")

    assert engine.wait(mission).status == "succeeded"


def test_a_model_that_never_submits_runs_out_of_steps(on_rail, engine, simulator):
    mission = engine.wait(on_rail(say("All done!")))

    assert mission.status == "partial"
    assert len(simulator.requests) == mission.head.max_steps


def test_a_sign_off_waits_for_a_person_and_shows_in_the_checklist(on_rail, engine, page, admin_user):
    mission = on_rail(passes(1, "Some."), passes(1, "<b>12</b> crates."), passes(2), say("Audited."), sign_off="1")
    decide(engine.until(Approval.objects.pending().first), admin_user, "deny", "How many?")
    again = engine.until(Approval.objects.pending().first)
    engine.restart()
    page.goto(mission.get_absolute_url())
    page.get_by_text("0 of 2 tasks passed").wait_for()

    decide(again, admin_user, "approve")

    page.get_by_text("2 of 2 tasks passed").wait_for()
    page.get_by_text("signed off by admin").click()
    page.locator("blockquote", has_text="<b>12</b> crates.").wait_for()
    assert_accessible(page)


def test_a_head_starts_a_rail_of_its_package(engine, simulator, tmp_path):
    (tmp_path / "onboarding").mkdir()
    (tmp_path / "onboarding" / "induction.taskrail.json").write_text(rail("Induction", ["greet"]))
    begin = call("start_rail", name="onboarding/induction.taskrail.json")
    simulator.play(begin, passes(1), begin, say("Ready."))

    mission = engine.run(head=Head("packaged", tools=("start_rail",), dir=str(tmp_path)))

    assert mission.status == "succeeded"
    assert "- induction: Induction" in simulator.requests[0].system
    assert simulator.requests[-1].tool_results[1:] == [
        "Passed. The rail is complete.",
        "You have already been through that rail.",
    ]


def test_the_project_wins_over_the_admin_and_the_user_but_cannot_link_out(db, settings, tmp_path):
    settings.HYDRA_HOME, settings.HYDRA_PROJECT = tmp_path / "home", tmp_path / "project"
    for root, names in ((settings.HYDRA_HOME, "abc"), (settings.HYDRA_PROJECT, "a")):
        (root / "taskrails").mkdir(parents=True)
        for name in names:
            (root / "taskrails" / f"{name}.taskrail.json").write_text(rail(root.name), encoding="utf-8-sig")
    StoredRail.objects.bulk_create(StoredRail(name=name, definition=rail("admin")) for name in "ab")
    (settings.HYDRA_PROJECT / "taskrails/d.taskrail.json").symlink_to(settings.HYDRA_HOME / "taskrails/c.taskrail.json")

    library = rail_library()

    assert {name: rail.title for name, rail in library.rails.items()} == {"a": "project", "b": "admin", "c": "home"}
    with pytest.raises(Refusal, match="link that leads out"):
        library.find("d")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"title": "T", "rail": [],}', "not valid JSON"),
        ('{"title": "T", "rail": []}', r"length >= 1 - at `\$.rail`"),
        (rail().replace('"task_id": 2', '"task_id": 3'), "task 2 has 3"),
        (rail().replace("validation", "check"), "missing required field `validation`"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=range(5),
)
def test_a_wrong_rail_names_its_file_and_fault(text, complaint):
    with pytest.raises(Refusal, match=f"^audit.*{complaint}"):
        parse_rail(text.encode(), "audit")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text(st.characters(min_codepoint=1, codec="utf-8")), min_size=1, max_size=5), st.data())
def test_a_rail_reads_the_same_in_any_unicode_encoding(names, data):
    encoded = rail("T", names).encode(data.draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))

    assert [task.task_name for task in parse_rail(encoded, "r").tasks] == names


def test_neither_a_project_nor_a_package_replaces_a_rail_that_has_a_sign_off(head_files, tmp_path):
    StoredRail.objects.create(name="audit", definition=rail().replace('"task_id": 2', '"task_id": 2, "sign_off": true'))
    for folder in (head_files.project, tmp_path / "package"):
        head_files.write(folder / "taskrails/audit.taskrail.json", rail())

    library = rail_library(str(tmp_path / "package"))

    assert [task.sign_off for task in library.find("audit").tasks] == [False, True]
    assert "is ignored" in library.problems["audit"]
