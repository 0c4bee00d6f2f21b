import ast
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.dashboard import signed_in, start_up
from tests.support.processes import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def applicable(lines, extras=()):
    requirements = [Requirement(line) for line in lines if not line.startswith("#")]
    return [r for r in requirements if not r.marker or any(r.marker.evaluate({"extra": e}) for e in ("", *extras))]


def closure(lines):
    """Those requirements and all that they bring with them."""
    found, pending = set(), applicable(lines)
    while pending:
        if (requirement := pending.pop()) not in found:
            found.add(requirement)
            pending += applicable(metadata.requires(requirement.name) or [], requirement.extras)
    return found


def names(requirements):
    return {canonicalize_name(requirement.name) for requirement in requirements}


def test_the_lock_pins_exactly_what_the_project_asks_for():
    pins = {}
    for line in applicable((ROOT / "requirements.txt").read_text().splitlines()):
        [pin] = line.specifier
        assert pin.operator == "=="
        pins[canonicalize_name(line.name)] = pin.version
    wanted = closure(PROJECT["project"]["dependencies"] + PROJECT["dependency-groups"]["dev"])
    assert set(pins) == names(wanted)
    assert not [r for r in wanted if not r.specifier.contains(pins[canonicalize_name(r.name)], prereleases=True)]


def imported_modules():
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_source_imports_nothing_that_an_install_would_lack():
    installed = names(closure(PROJECT["project"]["dependencies"]))
    provided = {
        module
        for module, distributions in metadata.packages_distributions().items()
        if installed & set(map(canonicalize_name, distributions))
    }
    used = {module.partition(".")[0] for module in imported_modules()}
    assert used - provided - sys.stdlib_module_names - {*PACKAGES, "_typeshed"} == set()


def test_the_wheel_serves_the_dashboard_outside_the_checkout(new_hydra, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    module, function = PROJECT["project"]["scripts"]["hydra-swarm"].split(":")
    new_hydra.script = tmp_path / "site" / "hydra-swarm"
    new_hydra.script.write_text(f"import {module}\nif __name__ == '__main__': {module}.{function}()")

    client = signed_in(start_up(new_hydra)[1])
    for path in ("/", "/workers/", "/admin/", "/static/web/site.js"):
        assert client.get(path).status_code == 200
    assert "general" in new_hydra.run("heads", "list", "--json").out
    assert "doctor" in new_hydra.run().out
    assert "The tests are not installed" in new_hydra.run("test").err
