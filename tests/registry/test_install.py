import os
import shutil

import pytest

from agents.errors import Refusal
from agents.heads.head import Authority
from agents.heads.resolver import head_problems, resolve_head, resolve_heads
from agents.registry.install import install, remove
from agents.registry.installed import drift_of, installed_package, installed_teams, package_folder
from agents.registry.models import IndexAddress, Package
from agents.registry.plan import plan_install, plan_upgrade
from swarms.packages.review import as_text
from tests.support.registry import Registry


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_team_installs_as_files_and_its_members_as_heads(home, tao_registry):
    folder = tao_registry.install("log-care-team")

    heads = resolve_heads()
    reader, tidier = heads["log-reader"], heads["log-tidier"]
    assert files_in(folder) == tao_registry.packages["log-care-team"]
    assert installed_teams() == ["log-care-team"] and "log-care-team" not in heads
    assert reader.prompt.startswith("You are Log Reader.") and reader.sources["prompt"] == "heads.d"
    assert (reader.authority, tidier.authority) == (Authority(mutate="prohibited"), Authority(mutate="ask"))
    assert {"bash", "start_rail"} < {*reader.tools} and {*tidier.tools} - {*reader.tools} == {"edit", "write"}
    assert not head_problems() and not (home / "hydra.json").exists()
    assert tao_registry.requests.count("/download") == 1


def test_exactly_the_hashed_files_are_written_and_scripts_can_run(home, tao_registry):
    hashed = dict(tao_registry.packages["log-reader"])
    tao_registry.packages["log-reader"] |= dict.fromkeys(["local/a", "sops/backups/b", "c.log", "d_state.1.json"], b"x")

    folder = tao_registry.install("log-reader")

    assert files_in(folder) == hashed
    assert [path for path in hashed if os.access(folder / path, os.X_OK)] == ["scripts/survey.sh"]


def test_drift_is_named_and_an_upgrade_restores_it(home, tao_registry):
    folder = tao_registry.install("log-reader")
    (folder / "SYSTEM.md").write_text("Mine.")
    (folder / "sops/survey.sop.md").unlink()
    (folder / "scripts/more").symlink_to(folder / "sops")
    (folder / "run.log").write_text("Not hashed.")
    (home / "heads.d/log-reader.json").unlink()

    assert drift_of(installed_package("log-reader")) == {
        "SYSTEM.md": "changed",
        "scripts/more": "added",
        "sops/survey.sop.md": "missing",
        "heads.d/log-reader.json": "missing",
    }
    plan = plan_upgrade("log-reader")
    assert "Your edits in log-reader will be lost: SYSTEM.md, scripts/more." in as_text(plan)
    install(plan)
    assert not drift_of(installed_package("log-reader")) and (folder / "run.log").exists()


def test_an_upgrade_shows_what_changed_and_keeps_local(home, tao_registry):
    tao_registry.install("log-care-team")
    folder, files = package_folder("log-reader"), tao_registry.packages["log-reader"]
    (folder / "local/empty").mkdir(parents=True)
    (folder / "local/environment.yaml").write_text("os: linux")
    files["agent.yaml"] = files["agent.yaml"].replace(b"system: prohibited_by_default", b"system: explicit_approval")
    files["SYSTEM.md"] = b"You are new.\n"
    files["sops"] = files.pop("sops/survey.sop.md")

    with pytest.raises(Refusal, match="Upgrade it"):
        plan_install("log-reader")
    plan = plan_upgrade("log-care-team")
    install(plan)

    assert [candidate.entry.name for candidate in plan.candidates] == ["log-reader"]
    assert files_in(folder) == files | {"local/environment.yaml": b"os: linux"} and (folder / "local/empty").is_dir()
    assert resolve_head("log-reader").prompt == "You are new."
    assert not plan_upgrade("log-care-team").candidates


def test_the_review_of_an_upgrade_has_the_diff_and_the_old_authority(home, tao_registry):
    tao_registry.install("log-reader")
    files = tao_registry.packages["log-reader"]
    files["agent.yaml"] = files["agent.yaml"].replace(b"system: prohibited_by_default", b"system: explicit_approval")
    files["scripts/new.sh"] = b"echo shown\x1b]0;hidden\x07\n"

    text = as_text(plan_upgrade("log-reader"))

    assert "ask (was: prohibited)" in text and "| -    mutate_system: prohibited_by_default" in text
    assert "scripts/new.sh (added)" in text and "| +echo shown\\x1b]0;hidden\\x07" in text


def test_remove_undoes_an_install_but_spares_what_was_wanted_or_is_local(home, tao_registry):
    tao_registry.install("log-care-team")
    with pytest.raises(Refusal, match="required by log-care-team"):
        remove("log-tidier")
    local = tao_registry.install("log-reader") / "local"
    local.mkdir()
    (local / "notes").write_text("Mine.")

    assert remove("log-care-team") == "Removed log-care-team, log-tidier."
    assert str(local.parent) in remove("log-reader")

    assert files_in(home / "packages") == {"log-reader/local/notes": b"Mine."}
    assert not Package.objects.exists() and not {"log-reader", "log-tidier"} & {*resolve_heads()}
    (home / "hydra.json").write_text('{"heads": {"log-reader": {"maxSteps": 50}}}')
    assert (tao_registry.install("log-reader") / "local/notes").read_text() == "Mine."


def test_a_disk_that_fails_midway_undoes_the_dependencies_too(home, tao_registry, snapshot):
    (home / "heads.d").mkdir()
    (home / "packages/log-care-team/local").mkdir(parents=True)
    (home / "packages/log-care-team/local/notes").write_text("Mine.")
    tao_registry.packages["log-care-team"]["local"] = b"A file, where the folder is."
    before = snapshot()

    with pytest.raises(Refusal, match="Cannot write the package log-care-team"):
        tao_registry.install("log-care-team")

    assert snapshot() == before and not Package.objects.exists()


def test_a_stale_plan_is_refused(home, tao_registry):
    tao_registry.install("log-reader")
    plan = plan_install("log-care-team")
    remove("log-reader")

    with pytest.raises(Refusal, match="meanwhile"):
        install(plan)
    assert not Package.objects.exists()


def test_another_machine_follows_the_database(home, tao_registry, settings, tmp_path):
    tao_registry.install("log-care-team")
    settings.HYDRA_HOME = tmp_path

    assert resolve_head("log-reader").dir == str(tmp_path / "packages/log-reader")
    shutil.rmtree(tmp_path / "packages")
    assert files_in(package_folder("log-care-team")) == tao_registry.packages["log-care-team"]
    remove("log-care-team")
    settings.HYDRA_HOME = home
    assert "log-reader" not in resolve_heads() and not (home / "packages").exists()


def test_your_own_index_comes_first_and_is_not_skipped_when_it_is_down(home, tao_registry):
    with Registry() as own:
        del own.packages["log-tidier"]
        IndexAddress.objects.create(url=own.url)

        assert plan_install("log-reader").index.url == own.url
        assert plan_install("log-tidier").index.url == tao_registry.url
        own.overrides["revision"] = "main"
        with pytest.raises(Refusal, match="40-hex"):
            plan_install("log-reader")
