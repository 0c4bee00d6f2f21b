from tests.support.services import free_port
from tests.support.simulator import fail


def verdicts(process):
    return {line[6:17].strip(): line[:4].strip() for line in process.out.splitlines()}


def test_a_sound_installation_passes_and_its_model_is_called(hydra, simulator):
    process = hydra.run("doctor", **simulator.env)
    assert process.returncode == 0, process.out + process.err
    assert verdicts(process)["Model"] == verdicts(process)["Database"] == "ok"
    assert simulator.requests


def test_what_is_merely_missing_is_a_warning(hydra):
    process = hydra.run("doctor", PATH="")
    assert process.returncode == 0
    assert [verdicts(process)[subject] for subject in ("Model", "bwrap", "tesseract")] == ["warn"] * 3


def test_a_refused_key_a_silent_redis_and_no_worker_each_fail(hydra, simulator):
    simulator.play(fail(401, "Incorrect API key"))
    process = hydra.run("doctor", HYDRA_REDIS_URL=f"redis://127.0.0.1:{free_port()}", **simulator.env)
    assert process.returncode == 1
    assert [verdicts(process)[subject] for subject in ("Model", "Redis", "Workers")] == ["FAIL"] * 3


def test_a_bubblewrap_that_cannot_make_a_sandbox_is_a_warning(hydra, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    assert "cannot make a sandbox" in hydra.run("doctor", PATH=tmp_path).out
