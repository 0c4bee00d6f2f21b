import shutil

import pytest

from agents.demo import SAMPLE, server
from agents.demo.model import LABEL


@pytest.fixture
def demo(engine, monkeypatch):
    monkeypatch.setattr(server, "PACE", 0)

    def run(folder, fields=SAMPLE.fields):
        mission = engine.run(SAMPLE.goal, folder=folder, fields=fields, model="demo/rules")
        return mission, {row.target: row.finding for swarm in mission.swarms.all() for row in swarm.results.all()}

    return run


def test_the_sample_mission_fills_its_table_with_verified_quotes(demo, simulator):
    mission, found = demo(SAMPLE.folder)
    assert (mission.status, len(found), simulator.requests) == ("succeeded", 14, [])
    assert found["freight.md"].fields == {
        "supplier": "Ottervane Freight Lines Ltd",
        "annual_fee": 384_000,
        "ends_on": "2028-09-30",
        "auto_renews": True,
        "notice_days": 90,
        "liability": "uncapped",
        "governing_law": "England and Wales",
    }
    assert found["marketing.md"].fields["annual_fee"] is None
    assert not any(finding.unsupported for finding in found.values())
    assert LABEL in mission.answer
    assert "**Our liability has no cap.** `freight.md` (verified)" in mission.answer


def test_results_come_from_the_text_that_was_read(demo, tmp_path):
    shutil.copy(SAMPLE.folder / "payroll.md", tmp_path)
    (tmp_path / "long.txt").write_text("Nothing here.\n" * 2500 + "The fee is $7 a month.\n")
    _, found = demo(tmp_path, ["annual_fee:number", "colour:text"])
    assert found["long.txt"].fields == {"annual_fee": 84, "colour": None}
    assert found["payroll.md"].fields["annual_fee"] == 31_200
    assert "no rule for colour" in found["payroll.md"].summary


def test_with_nothing_to_read_it_says_so(demo, tmp_path):
    mission, found = demo(tmp_path)
    assert found == {}
    assert mission.answer.startswith("No swarm ran.")
    assert LABEL in mission.answer
