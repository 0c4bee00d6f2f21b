"""The commands of each example's README, run by a shell as they are written."""

import os
import re
import shutil
import subprocess
import sys

import openpyxl

from tests.support.processes import ROOT
from tests.support.simulator import call, say

FAULTS = {"orders.py": "WHERE customer = '{customer}'", "pages.py": "len(products) // PAGE_SIZE"}


def follow_readme(hydra, name):
    """In a copy of the example, beside a launcher that uses this Python. Gives the copy, and what was printed."""
    folder = shutil.copytree(ROOT / "examples" / name, hydra.project / "examples" / name)
    shutil.copytree(ROOT / "agents/demo/contracts", hydra.project / "agents/demo/contracts")
    launcher = hydra.project / "hydra"
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{hydra.script}" "$@"\n')
    launcher.chmod(0o755)
    script = "".join(re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL))
    place = {"cwd": folder, "env": os.environ | hydra.env, "stdin": subprocess.DEVNULL}
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, timeout=100, **place)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    return folder, done.stdout


def test_documents_to_a_table(hydra):
    folder, printed = follow_readme(hydra, "documents-to-a-table")
    assert "14 targets" in printed
    headings, *rows = openpyxl.load_workbook(folder / "contracts.xlsx").worksheets[0].values
    assert len(rows) == 14
    assert {"capped", "uncapped"} <= {row[headings.index("liability")] for row in rows}


def test_code_review(hydra, simulator):
    def model(asked):
        if not asked.is_micro:
            deploy = call("deploy_micro_agents", objective="Review it.", targets_from="mission")
            return say("Mend orders.py first.") if asked.tool_results else deploy
        if not asked.tool_results:
            return call("read", path=asked.target)
        line = FAULTS.get(asked.target)
        verdict = {"fields": {"worst": "serious"}, "quotes": {"worst": line}} if line else {}
        return call("report", summary="Read in full.", **verdict)

    simulator.play(model)
    hydra.env |= simulator.env
    folder, printed = follow_readme(hydra, "code-review")
    assert "Mend orders.py first." in printed
    assert all("a small web shop" in asked.system for asked in simulator.requests)
    report = (folder / "report.md").read_text().replace("\\", "")
    assert "prices.py" in report and all(line in report for line in FAULTS.values())
