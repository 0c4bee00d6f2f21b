import csv
import io

import pytest

from agents.errors import Refusal
from swarms.findings.values import Finding
from swarms.tables.export import export, write_export


def test_csv_keeps_columns_apart_and_formulas_as_text(contracts):
    rows = list(csv.DictReader(io.StringIO(b"".join(export(contracts, "csv")).decode("utf-8-sig"))))
    checks = ["verified", "unsupported", "not checked", "not found", "not checked"]
    assert [row["amount check"] for row in rows] == checks
    assert (rows[0]["amount"], rows[0]["amount (input)"], rows[1]["party"]) == ("900", "-5", "'=1+1")
    assert rows[4]["error"] == "The file is encrypted."


def test_the_demo_is_labelled_and_markdown_stays_text(stored_swarm):
    swarm = stored_swarm([], {"a|b": Finding("success", "![x](y)")}, model="demo/rules")
    texts = [b"".join(export(swarm, extension)).decode() for extension in ("csv", "jsonl", "md")]
    assert all("Demo, no LLM" in text for text in texts)
    assert r"a\|b" in texts[2] and r"!\[x\](y)" in texts[2]


@pytest.mark.parametrize(("text", "written"), [("- a", r"\- a"), ("12. a", r"12\. a"), ("1.5 a-b", "1.5 a-b")])
def test_a_summary_starts_no_markdown_list(stored_swarm, text, written):
    assert written in b"".join(export(stored_swarm([], {"a": Finding("success", text)}), "md")).decode().splitlines()


def test_an_export_that_loses_its_rows_midway_leaves_no_file(contracts, tmp_path, monkeypatch):
    monkeypatch.setattr("swarms.tables.selection.BATCH", 1)
    monkeypatch.setattr("swarms.tables.wording.share_read", lambda coverage: contracts.results.all().delete())
    with pytest.raises(Refusal, match="deleted"):
        write_export(contracts, tmp_path / "out.csv")
    assert not list(tmp_path.glob("*out.csv*"))
