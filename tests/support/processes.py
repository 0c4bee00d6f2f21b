"""Real `hydra` processes, each installation with its own data folder."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.services import wait_until

ROOT = Path(__file__).resolve().parents[2]


class Process(subprocess.Popen):
    """Writes to files, so that it never blocks on a pipe and a test can read while it runs."""

    def __init__(self, command, logs, **options):
        self.logs = Path(tempfile.mkdtemp(dir=logs))
        with (self.logs / "out").open("w") as out, (self.logs / "err").open("w") as err:
            super().__init__(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, **options)

    @property
    def out(self):
        return (self.logs / "out").read_text()

    @property
    def err(self):
        return (self.logs / "err").read_text()

    def wait_for(self, text):
        wait_until(lambda: text in self.out + self.err or self.poll() is not None)
        assert text in self.out + self.err, self.err
        return self


class Installation:
    """Commands start in `project`. `env` applies to them all; keyword arguments add to it for one."""

    def __init__(self, folder):
        self.folder, self.home, self.project = folder, folder / "home", folder / "project"
        self.project.mkdir()
        self.env = {"HYDRA_HOME": str(self.home), "HYDRA_PROJECT": ""}
        self.script = ROOT / "manage.py"
        self.processes = []

    def start(self, *arguments, **env):
        command = [sys.executable, self.script, *map(str, arguments)]
        variables = os.environ | {name: str(value) for name, value in (self.env | env).items()}
        self.processes.append(Process(command, self.folder, cwd=self.project, env=variables))
        return self.processes[-1]

    def run(self, *arguments, **env):
        """Waits for the command. The result has `returncode`, `out` and `err`."""
        process = self.start(*arguments, **env)
        process.wait(100)
        return process

    def python(self, code, **env):
        """Runs code with Django set up, and returns what it printed."""
        process = self.run("shell", "--no-imports", "--command", code, **env)
        assert process.returncode == 0, process.err
        return process.out.strip()

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


def migrated(folder, **env):
    installation = Installation(folder)
    installation.python("from hydra_site.database import ensure_migrated; ensure_migrated()", **env)
    return installation


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    return migrated(tmp_path_factory.mktemp("migrated")).home


@pytest.fixture(scope="session")
def migrated_postgres(tmp_path_factory, postgres_server):
    url = postgres_server.new_database()
    migrated(tmp_path_factory.mktemp("migrated"), HYDRA_DATABASE_URL=url)
    return url


@pytest.fixture
def new_hydra(tmp_path_factory):
    """An installation that has never been started."""
    installation = Installation(tmp_path_factory.mktemp("hydra"))
    yield installation
    installation.close()


@pytest.fixture
def hydra(new_hydra, migrated_home):
    """An embedded installation with an empty, migrated database."""
    shutil.copytree(migrated_home, new_hydra.home)
    return new_hydra


@pytest.fixture
def fleet(new_hydra, postgres_server, migrated_postgres, redis_url):
    """An installation on an empty PostgreSQL database and an empty Redis. Give a worker its own HYDRA_HOME to
    make it another machine."""
    import redis

    with redis.Redis.from_url(redis_url) as client:
        client.flushall()
    new_hydra.env |= {
        "HYDRA_DATABASE_URL": postgres_server.new_database(like=migrated_postgres),
        "HYDRA_REDIS_URL": redis_url,
        "HYDRA_SECRET_KEY": "shared by every machine of this fleet, and by nothing else",
    }
    return new_hydra
