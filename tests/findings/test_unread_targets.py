"""An empty cell says "not found" only if the agent had seen its target when it reported."""

import pytest

from swarms.findings.values import Target
from swarms.tables.wording import check_of
from tests.support.simulator import call

NOTHING = call("report", summary="Nothing there.")
FEE = call("report", summary="Found.", fields={"fee": 70}, quotes={"fee": "fee is 70"})


@pytest.fixture
def examine(engine, simulator, tmp_path):
    folder = tmp_path / "work"
    (folder / "docs").mkdir(parents=True)
    for name in ("docs/acme.txt", "inv #1.txt", "inv #2.txt"):
        (folder / name).write_text("Terms\nThe fee is 70 dollars.\n")

    def run(target, *script):
        simulator.play(*script)
        return engine.map([target], folder=folder, fields=["fee:number"]).swarms.get().results.get().finding

    return run


def read(path, **arguments):
    return call("read", path=path, **arguments)


@pytest.mark.parametrize(
    ("target", "calls", "status", "check"),
    [
        ("docs/acme.txt", [read("./docs/acme.txt")], "success", "not found"),
        ("docs/amce.txt", [], "success", "not checked"),
        ("docs/amce.txt", [read("docs/amce.txt"), read("docs/acme.txt")], "failed", "not checked"),
        ("docs/amce.txt", [read("docs/amce.txt"), call("grep", pattern="fee")], "failed", "not checked"),
        ("inv #1.txt", [read("inv #2.txt")], "success", "not checked"),
        ("acme.txt", [read("acme.txt"), read("docs/acme.txt")], "success", "not found"),
        ("acme", [read("docs/acme.txt", limit=1)], "success", "not checked"),
        ("The fee in docs/acme.txt", [read("docs/acme.txt")], "success", "not found"),
        ("docs", [read("docs"), read("docs/acme.txt")], "success", "not found"),
        (Target("Acme Ltd", cells={"file": "inv #1.txt"}), [read("inv #1.txt", limit=1)], "success", "not checked"),
        ("https://acme.example/terms", [], "success", "not checked"),
        ("acme.com", [], "success", "not checked"),
        ("Acme Ltd", [read("guess.txt")], "success", "not checked"),
        ("Acme Ltd", [], "success", "not found"),
    ],
)
def test_what_an_empty_cell_says(examine, target, calls, status, check):
    finding = examine(target, *calls, NOTHING)
    assert (finding.status, check_of(finding, "fee")) == (status, check)


@pytest.mark.parametrize(
    "hasty",
    [
        [[read("docs/acme.txt"), NOTHING]],
        [[NOTHING, read("docs/acme.txt")]],
        [read("docs/acme.txt"), [NOTHING, FEE]],
        [read("docs/acme.txt"), call("report", summary="Found.", results={"fee": 70})],
        [read("docs/acme.txt"), call("report", summary="Found.", quotes={"fee": "fee is 70"})],
    ],
)
def test_a_report_that_would_lose_a_value_is_sent_back(examine, hasty):
    finding = examine("docs/acme.txt", *hasty, FEE)
    assert (finding.status, finding.fields, check_of(finding, "fee")) == ("success", {"fee": 70}, "verified")
