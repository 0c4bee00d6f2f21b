import csv
import io

from python_calamine import CalamineWorkbook

from swarms.findings.values import Finding
from swarms.tables.export import export, write_export


def test_csv_keeps_columns_apart_and_formulas_as_text(contracts):
    rows = list(csv.DictReader(io.StringIO(b"".join(export(contracts, "csv")).decode("utf-8-sig"))))
    checks = ["verified", "unsupported", "not checked", "not found", "not checked"]
    assert [row["amount check"] for row in rows] == checks
    assert (rows[0]["amount"], rows[0]["amount (input)"], rows[1]["party"]) == ("900", "-5", "'=1+1")
    assert rows[4]["error"] == "The file is encrypted."


def test_xlsx_has_typed_cells_and_literal_text(contracts, tmp_path):
    write_export(contracts, tmp_path / "out.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    header, *rows = book.get_sheet_by_name("Results", load_merged_cells=False).to_python()
    row = dict(zip(header, rows[1], strict=True))
    assert (row["amount"], row["party"], row["signed"].year) == (1000.5, "=1+1", 2023)
    assert row["summary"].strip() == "<r><b>bold</b></r>"


def test_the_demo_is_labelled_and_markdown_stays_text(stored_swarm):
    swarm = stored_swarm([], {"a|b": Finding("success", "![x](y)")}, model="demo/rules")
    texts = [b"".join(export(swarm, extension)).decode() for extension in ("csv", "jsonl", "md")]
    assert all("Demo, no LLM" in text for text in texts)
    assert r"a\|b" in texts[2] and r"!\[x\](y)" in texts[2]
