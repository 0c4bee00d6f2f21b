from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agents.errors import Refusal
from hydra_site import environment
from hydra_site.secret import stored_secret
from tests.support.services import free_port

HEAVY = {"aiohttp", "celery", "daphne", "docx", "genai_prices", "httpx", "jsonschema", "mcp", "ninja", "pydantic"}
HEAVY |= {"openpyxl", "prometheus_client", "pypdfium2", "redis", "rich", "trafilatura", "twisted", "yaml"}


def test_callers_that_start_together_agree_on_one_secret(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        [secret] = set(pool.map(stored_secret, [tmp_path / "key"] * 16))
    assert len(secret) >= 50
    assert [file.name for file in tmp_path.iterdir()] == ["key"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HYDRA_HEAVY_SLOTS", "0"),
        ("HYDRA_FAST_SLOTS", "many"),
        ("HYDRA_DATABASE_URL", "mysql://hydra:hunter2@127.0.0.1/hydra"),
        ("HYDRA_REDIS_URL", "redis://:hunter2@127.0.0.1:port"),
        ("HYDRA_URL", "https://hydra.example.com/under/a/path"),
        ("HYDRA_LOG_LEVEL", "loud"),
        ("HYDRA_HOME", __file__),
    ],
)
def test_a_wrong_variable_is_refused_in_one_line_that_names_it(new_hydra, name, value):
    process = new_hydra.run("link", **{name: value})
    assert process.returncode == 1
    [line] = process.err.splitlines()
    assert name in line
    assert "hunter2" not in line


def test_a_database_that_does_not_answer_is_refused_plainly(new_hydra):
    process = new_hydra.run("link", HYDRA_DATABASE_URL=f"postgresql://hydra:hunter2@127.0.0.1:{free_port()}/hydra")
    [line] = process.err.splitlines()
    assert "HYDRA_DATABASE_URL" in line
    assert "hunter2" not in line


def test_a_database_url_keeps_its_own_options_beside_hydras(monkeypatch):
    monkeypatch.setenv("URL", "postgres://me:p%40ss@db/hydra?sslmode=require&options=-c%20search_path%3Dhydra")
    config = environment.database("URL", Path())
    assert (config["PASSWORD"], config["OPTIONS"]["sslmode"]) == ("p@ss", "require")
    assert config["OPTIONS"]["options"] == "-c idle_in_transaction_session_timeout=5000 -c search_path=hydra"
    monkeypatch.setenv("URL", "postgres://me@db")
    with pytest.raises(Refusal, match="names no database"):
        environment.database("URL", Path())


def test_setting_django_up_imports_no_heavy_library(hydra):
    assert not HEAVY & set(hydra.python("import sys; print(*sys.modules)").split())


def test_names_of_files_are_utf8_whatever_the_locale(new_hydra):
    (new_hydra.project / "café.txt").touch()

    listed = new_hydra.python("import os; print(ascii(os.listdir()))", LC_ALL="C", PYTHONUTF8=0)

    assert listed == ascii(["café.txt"])
