"""What one person's mission keeps in local/, another's cannot read."""

import pytest

from agents.heads.head import Authority, Head
from agents.registry.copies import copy_for
from agents.registry.disk import copies_of
from agents.registry.install import install, remove
from agents.registry.plan import plan_upgrade
from swarms.approvals.deciding import decide
from swarms.approvals.models import Approval
from tests.support.simulator import call, say

LOOK = [call("read", path="local/secret"), call("bash", command="cat local/*"), call("grep", pattern="MARK")]


@pytest.fixture
def results(engine, simulator):
    def run(owner, *calls, head="log-reader", **choices):
        simulator.play(list(calls), say("Done."))
        assert engine.run(head=head, owner=owner, **choices).status == "succeeded"
        return simulator.requests[-1].tool_results

    return run


def keep(text):
    return call("bash", command=f"echo {text} > local/secret")


@pytest.mark.parametrize("kind", ["package", "own folder"])
def test_each_person_reads_only_their_own_local(tao_registry, results, people, overlay, tmp_path, kind):
    head = "log-reader"
    tao_registry.install(head)
    if kind == "own folder":
        head = Head("own", tools=("read", "grep", "bash"), authority=Authority(mutate="prohibited"), dir=str(tmp_path))
    results(people["owner"], keep("MARK-OWNER"), head=head)
    results(None, keep("MARK-STAFF"), head=head)

    assert "MARK-" not in str(results(people["stranger"], *LOOK, head=head))
    assert all("MARK-OWNER" in text and "STAFF" not in text for text in results(people["owner"], *LOOK, head=head))
    assert all("MARK-STAFF" in text and "OWNER" not in text for text in results(None, *LOOK, head=head))


def test_a_script_on_the_host_writes_to_its_owners_local(tao_registry, engine, simulator, people):
    folder = tao_registry.install("log-reader")
    simulator.play(call("bash", command="scripts/survey.sh", host=True), say("Done."))
    mission = engine.launch(head="log-reader", owner=people["owner"])

    decide(engine.until(Approval.objects.pending().first), None, "approve")

    assert engine.wait(mission).status == "succeeded" and not (folder / "local").exists()
    assert (copies_of("log-reader")[0] / "local/environment.yaml").exists()


def test_a_copy_follows_an_upgrade_and_a_removal_and_keeps_local(tao_registry, results, people, overlay):
    tao_registry.install("log-reader")
    results(people["owner"], keep("mine"))
    files = tao_registry.packages["log-reader"]
    files["sops/survey.sop.md/new.md"] = files.pop("sops/survey.sop.md") + b"Newer."
    del files["scripts/survey.sh"]
    install(plan_upgrade("log-reader"))

    listed, read = results(
        people["owner"], call("find", pattern="**/*"), call("read", path="sops/survey.sop.md/new.md")
    )

    assert "Newer." in read and "local/secret" in listed and "survey.sh" not in listed
    (copy,) = copies_of("log-reader")
    assert str(copy) in remove("log-reader")
    assert [path for path in copy.parent.rglob("*") if path.is_file()] == [copy / "local/secret"]


def test_the_limits_that_staff_set_bind_everybody(tao_registry, results, people, tmp_path):
    (local := tao_registry.install("log-tidier") / "local").mkdir()
    (local / "authority.yaml").write_text("mutate: prohibited\n")

    (refusal,) = results(people["owner"], call("write", path="a", content="A"), head="log-tidier", folder=tmp_path)

    assert "no tool named 'write'" in refusal


def test_a_copy_leaves_out_what_no_tool_may_see(settings, tmp_path):
    (home := tmp_path / "home").mkdir()
    settings.HYDRA_HOME = home
    for name in ("home/hydra.sqlite3", ".env", "guide.md"):
        (tmp_path / name).write_text("x")

    assert [path.name for path in copy_for(1, tmp_path).rglob("*")] == ["guide.md"]
