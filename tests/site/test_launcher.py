"""The launcher, beside a manage.py that only reports and a lock that needs no registry."""

import os
import shutil
import subprocess

import pytest

from tests.support.processes import ROOT


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a checkout")
    (folder / "hydra_site").mkdir()
    for name in ("hydra", "hydra_site/bootstrap.py"):
        shutil.copy(ROOT / name, folder / name)
    (folder / "manage.py").write_text("import os, sys; print(sys.prefix, os.getcwd(), sys.argv[1:])")
    return folder


def launch(command, *arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([command, *arguments], env=os.environ | {"PIP_NO_INDEX": "1"}, **pipes, **options)


def test_two_launchers_install_once_and_keep_the_callers_folder_and_arguments(checkout, tmp_path):
    (checkout / "requirements.txt").write_text("pip\n")
    (tmp_path / "alias").symlink_to(checkout / "hydra")
    both = [launch(command, "two words", cwd=tmp_path) for command in (checkout / "hydra", "./alias")]
    outs, errs = zip(*(process.communicate() for process in both), strict=True)
    assert set(outs) == {f"{checkout / '.venv'} {tmp_path} ['two words']\n"}
    assert "".join(errs).count("Installing") == 1
    assert launch(checkout / "hydra").communicate()[1] == ""


def test_a_changed_lock_is_installed_and_a_failed_install_is_tried_again(checkout):
    (checkout / "requirements.txt").write_text("./absent.whl\n")
    for _ in range(2):
        process = launch(checkout / "hydra")
        out, err = process.communicate()
        assert (process.returncode, out) == (1, "")
        assert "The install failed" in err
