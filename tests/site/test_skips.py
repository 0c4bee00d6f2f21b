import subprocess
import sys

import pytest

from tests.support.processes import ROOT


@pytest.mark.parametrize(
    "body", ["def test_it(): program('absent-program')", "import pytest; pytest.importorskip('absent')"]
)
def test_no_skips_turns_a_skip_into_a_failure(tmp_path, body):
    (tmp_path / "test_it.py").write_text(f"from tests.support.services import program\ndef test_fine(): pass\n{body}")
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", "tests.support.skips", tmp_path]
    lenient = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "1 skipped" in lenient.stdout
    strict = subprocess.run([*command, "--no-skips"], cwd=ROOT, capture_output=True, text=True)
    assert "absent" in strict.stdout
    assert ("1 skipped" in strict.stdout, strict.returncode > 0) == (False, True)
