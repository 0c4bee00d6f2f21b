"""A long PDF through the engine: split, quoted and merged."""

import re

from tests.support.documents import pdf_of
from tests.support.simulator import call

QUOTES = {
    "law": "This agreement is governed by the laws of Ohio, " + "and by no other laws whatsoever, " * 6 + "for ever.",
    "cap": "Liability shall not exceed two million dollars",
}
FILLER = "The parties shall act in good faith in all matters that arise under this clause. " * 40


def model(asked):
    first, last = map(int, re.search(r"lines (\d+) to (\d+)", asked.user_texts[0]).groups())
    if asked.tool_results:
        going_on = re.search(r"offset=(\d+)", asked.tool_results[-1])
        first = int(going_on[1]) if going_on else last + 1
    if first <= last:
        return call("read", path=asked.target, offset=first, limit=last - first + 1)
    seen = "".join(asked.tool_results)
    quotes = {name: quote for name, quote in QUOTES.items() if quote[:19] in seen}
    return call("report", summary="Read.", fields={name: name in quotes or None for name in QUOTES}, quotes=quotes)


def test_quotes_verify_across_lines_and_pages_of_a_split_contract(engine, simulator, tmp_path):
    pages = [FILLER] * 150
    pages[2] = f"{QUOTES['law']}\n{FILLER}"
    pages[139:141] = f"{FILLER}\nLiability shall not", f"exceed two million dollars.\n{FILLER}"
    (tmp_path / "contract.pdf").write_bytes(pdf_of(*pages))
    simulator.play(model)

    mission = engine.map(["contract.pdf"], folder=tmp_path, fields=["law:boolean", "cap:boolean"])

    finding = mission.swarms.get().results.get().finding
    law, cap = finding.evidence["law"], finding.evidence["cap"]
    assert mission.runs.filter(role="micro").count() > 2
    assert (finding.status, finding.coverage, finding.fields) == ("success", 1, {"law": True, "cap": True})
    assert (law.verified, law.page, cap.verified, cap.page) == (True, 3, True, 140)
    assert "\n" in law.excerpt[1]
