"""Real processes: the command, installs that race or die, and a fleet that shares no disk."""

import json
import signal

import pytest

from tests.support.simulator import call, say

# Dies when the team, which comes after its members, is about to be moved into place.
DYING_INSTALL = """
import os, sys
from agents.registry.install import install
from agents.registry.plan import plan_install
sys.addaudithook(lambda event, args: event == "os.rename" and "team.yaml" in str(args[1]) and os.kill(os.getpid(), 9))
install(plan_install("log-care-team", {url!r}))
"""


def installed(hydra):
    return sorted(path.name for path in (hydra.home / "packages").glob("*"))


def test_from_listing_to_removal(hydra, tao_registry):
    index = ("--index", tao_registry.url)
    assert "log-reader (agent, 0.1.0, experimental, available)" in hydra.run("registry", *index, "list").out

    unasked = hydra.run("registry", "install", "log-care-team", *index)
    assert unasked.returncode == 1 and "--yes" in unasked.err and "| You are Log Reader" in unasked.out
    assert not installed(hydra)

    assert hydra.run("registry", "install", "log-care-team", "--yes", *index).returncode == 0
    assert hydra.run("registry", "verify", *index).returncode == 0
    (hydra.home / "packages/log-tidier/scripts/shorten.sh").write_text("true")
    drifted = hydra.run("registry", "verify")
    assert drifted.returncode == 1 and "changed scripts/shorten.sh" in drifted.out

    assert "Upgraded the agent log-tidier." in hydra.run("registry", "upgrade", "log-tidier", "--yes").out
    offline = hydra.run("registry", "list", "--index", f"{tao_registry.origin}/gone.json")
    assert offline.returncode == 1 and "HTTP 404" in offline.err and offline.out.count("installed)") == 3

    (hydra.home / "packages/log-reader/SYSTEM.md").write_text("Mine.")
    removed = hydra.run("registry", "remove", "log-care-team", "--yes")
    assert removed.returncode == 0 and "Your edits in log-reader will be lost: SYSTEM.md." in removed.out
    assert not installed(hydra)


def test_an_install_that_is_killed_is_undone(hydra, tao_registry):
    killed = hydra.run("shell", "--no-imports", "--command", DYING_INSTALL.format(url=tao_registry.url))
    assert killed.returncode == -signal.SIGKILL and "log-reader" in installed(hydra)

    heads = json.loads(hydra.run("heads", "list", "--json").out)

    assert not installed(hydra) and not [head for head in heads if head["name"].startswith("log-")]


@pytest.mark.parametrize("kind", ["hydra", "fleet"])
def test_installs_at_once_all_succeed(request, kind, tao_registry):
    hydra = request.getfixturevalue(kind)
    names = ["log-care-team", "log-care-team", "log-reader"]
    racing = [hydra.start("registry", "install", name, "--yes", "--index", tao_registry.url) for name in names]

    assert [process.wait(100) for process in racing] == [0, 0, 0], [process.err for process in racing]
    assert hydra.run("registry", "verify").out.count("intact") == 3


def test_a_worker_that_shares_no_disk_runs_the_package(fleet, tao_registry, simulator, tmp_path, overlay):
    fleet.env |= simulator.env
    simulator.play(call("bash", command="scripts/survey.sh"), say("Done."))
    fleet.run("registry", "install", "log-reader", "--yes", "--index", tao_registry.url)
    fleet.start("worker", HYDRA_HOME=tmp_path)
    # Until a worker is alive, `run` would start an engine of its own.
    fleet.python("import time\nfrom swarms.models import Worker\nwhile not Worker.objects.alive(): time.sleep(0.1)")

    ran = fleet.run("run", "Survey.", "--head", "log-reader", "--json")

    assert json.loads(ran.out)["status"] == "succeeded", ran.err
    assert (tmp_path / "packages/log-reader/local/environment.yaml").read_text() == "logs: 0\n"
    assert not (fleet.home / "packages/log-reader/local").exists()
