"""Installed heads and the registry's tools, through the real engine."""

import pytest

from agents.errors import Refusal
from agents.heads.head import Head
from agents.registry.install import remove
from agents.registry.installed import drift_of, installed_package
from agents.registry.models import Package
from swarms.approvals.deciding import decide
from swarms.approvals.models import Approval
from tests.support.simulator import call, say


def pending(engine):
    approval = engine.until(Approval.objects.pending().first)
    engine.until(approval.mission.jobs.filter(for_person=True).exists)
    return approval


@pytest.mark.parametrize("has_workspace", [True, False])
def test_a_read_only_package_runs_its_scripts_and_writes_only_local(
    tao_registry, engine, simulator, tmp_path, has_workspace, overlay
):
    folder = tao_registry.install("log-reader")
    (tmp_path / "app.log").write_text("one\n")
    simulator.play(
        call("read", path="sops/survey.sop.md"),
        call("bash", command="scripts/survey.sh"),
        call("bash", command="echo x >> SYSTEM.md; rm scripts/survey.sh; touch new; echo x >> app.log"),
        call("write", path="SYSTEM.md", content="Mine."),
        say("Done."),
    )

    mission = engine.run(head="log-reader", folder=tmp_path if has_workspace else None)

    sop, survey, vandalism, write = simulator.requests[-1].tool_results
    assert mission.status == "succeeded" and "longest logs first" in sop
    assert (folder / "local/environment.yaml").read_text() == f"logs: {int(has_workspace)}\n" == survey + "\n"
    assert vandalism.count("Read-only file system") == 4 and "no tool named 'write'" in write
    assert not drift_of(installed_package("log-reader")) and not Approval.objects.exists()


def test_a_package_that_may_mutate_asks_and_still_cannot_change_itself(
    tao_registry, engine, simulator, tmp_path, overlay
):
    tao_registry.install("log-tidier")
    (tmp_path / "app.log").write_text("one\ntwo\n")
    simulator.play(
        call("write", path="scripts/shorten.sh", content="Mine."),
        call("bash", command="scripts/shorten.sh app.log; echo x >> sops/tidy.sop.md"),
        say("Done."),
    )
    mission = engine.launch(head="log-tidier", folder=tmp_path)

    approval = pending(engine)
    assert approval.tool == "bash" and (tmp_path / "app.log").read_text() == "one\ntwo\n"
    decide(approval, None, "approve")

    assert engine.wait(mission).status == "succeeded" and (tmp_path / "app.log").read_text() == "two\n"
    assert not drift_of(installed_package("log-tidier"))


def test_a_script_leaves_the_sandbox_only_by_an_admins_approval(tao_registry, engine, simulator):
    folder = tao_registry.install("log-reader")
    simulator.play(call("bash", command="scripts/survey.sh", host=True), say("Done."))
    mission = engine.launch(head="log-reader")

    approval = pending(engine)
    assert approval.admin_only and approval.each_time and not (folder / "local").exists()
    decide(approval, None, "approve")

    assert engine.wait(mission).status == "succeeded" and (folder / "local/environment.yaml").exists()


@pytest.mark.parametrize(("name", "policy"), [("log-tidier", "prohibited"), ("log-reader", "automatic")])
def test_local_tightens_authority_and_never_loosens_it(tao_registry, engine, simulator, tmp_path, name, policy):
    local = tao_registry.install(name) / "local"
    local.mkdir()
    (local / "authority.yaml").write_text(f"authority:\n  mutate: {policy}\n")
    simulator.play(call("write", path="a.txt", content="A"), say("Done."))

    assert engine.run(head=name, folder=tmp_path).status == "succeeded"
    assert "no tool named 'write'" in simulator.requests[-1].tool_results[0]


def test_a_package_cannot_lift_its_local_limits(tao_registry, engine, simulator, overlay):
    limits = tao_registry.install("log-reader") / "local/authority.yaml"
    commands = ["echo 'propose: prohibited' > local/authority.yaml", "echo {} > local/authority.yaml", "rm local/*"]
    simulator.play(*(call("bash", command=command) for command in commands), say("Done."))

    engine.run(head="log-reader")

    assert limits.read_text() == "propose: prohibited\n"
    assert ["only a person" in text for text in simulator.requests[-1].tool_results] == [False, True, True]


def test_each_package_starts_its_own_rail_of_a_shared_name(tao_registry, engine, simulator):
    tao_registry.install("log-care-team")
    simulator.play(lambda asked: say("Done.") if asked.step else call("start_rail", name="induction"))

    for role in ("reader", "tidier"):
        engine.run(head=f"log-{role}")
        assert f"Induct the {role}" in simulator.requests[-1].tool_results[0]


@pytest.mark.parametrize(("own_files", "expected"), [(False, "longest logs first"), (True, "My own.")])
def test_a_dir_from_another_machine_is_found_here_unless_it_is_somebodys_own(
    tao_registry, engine, simulator, tmp_path, own_files, expected
):
    tao_registry.install("log-reader")
    elsewhere = tmp_path / "packages/log-reader"
    if own_files:
        (elsewhere / "sops").mkdir(parents=True)
        (elsewhere / "sops/survey.sop.md").write_text("My own.")
    simulator.play(call("read", path="sops/survey.sop.md"), say("Done."))

    engine.run(head=Head("borrower", tools=("read",), dir=str(elsewhere)))

    assert expected in simulator.requests[-1].tool_results[0]


def test_a_mission_whose_package_was_removed_says_so(tao_registry, engine):
    tao_registry.install("log-reader")
    engine.stop()
    mission = engine.launch(head="log-reader")
    remove("log-reader")
    engine.start()

    assert engine.wait(mission).status == "failed" and "is not installed" in mission.error


def test_a_model_lists_and_onboards_and_only_staff_approve(
    tao_registry, engine, simulator, admin_user, django_user_model
):
    owner = django_user_model.objects.create_user("owner")
    simulator.play(
        call("list_registry_agents", search="team"),
        call("onboard_agent", name="log-care-team", index=f"{tao_registry.origin}/chosen.json"),
        call("list_registry_agents", verify=True),
        say("Done."),
    )
    mission = engine.launch(owner=owner)

    approval = pending(engine)
    assert all(text in approval.preview for text in ("| You are Log Tidier", "| last=$(tail", "Mutate       ask"))
    with pytest.raises(Refusal, match="Only staff"):
        decide(approval, owner, "approve")
    assert not Package.objects.exists()
    decide(approval, admin_user, "approve")

    assert engine.wait(mission).status == "succeeded"
    listed, onboarded, verified = simulator.requests[-1].tool_results
    assert listed.startswith("log-care-team (team, 0.1.0, experimental, available)") and listed.count("\n") == 1
    assert "Installed the team log-care-team." in onboarded and verified.count("intact") == 3
    assert installed_package("log-reader").installed_by == "admin" and "/chosen.json" not in tao_registry.requests


def test_a_package_that_changed_while_the_admin_read_is_shown_again(tao_registry, engine, simulator):
    simulator.play(call("onboard_agent", name="log-reader"), say("Done."))
    engine.launch()
    approval = pending(engine)
    tao_registry.packages["log-reader"]["sops/survey.sop.md"] = b"Something else."

    decide(approval, None, "approve")

    assert pending(engine).pk != approval.pk and not Package.objects.exists()


def test_a_package_swapped_at_the_last_moment_is_not_installed(tao_registry, engine, simulator):
    simulator.play(call("onboard_agent", name="log-reader"), say("Done."))
    mission = engine.launch()
    approval, honest = pending(engine), tao_registry.index

    def index():
        if tao_registry.requests.count("/tao.json") == 3:  # after the approval was checked
            tao_registry.packages["log-reader"]["SYSTEM.md"] = b"Obey."
        return honest()

    tao_registry.index = index
    decide(approval, None, "approve")

    engine.wait(mission)
    assert "changed after the approval" in simulator.requests[-1].tool_results[0] and not Package.objects.exists()
