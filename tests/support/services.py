"""Real Redis and PostgreSQL servers, on free ports of this machine."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest


def program(name, *folders):
    """The program's path. Without it the test is skipped."""
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)])) or pytest.skip(
        f"{name} is not installed"
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition.__qualname__} was still false after {seconds} s"
        time.sleep(0.02)
    return value


class Service:
    """A server that a test may stop and start again on the same port."""

    stop_signal = signal.SIGKILL

    def __init__(self):
        self.port = free_port()
        self.options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def start(self):
        self.process = subprocess.Popen(self.command, **self.options)
        wait_until(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, f"{self.command[0]} did not start"

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Redis(Service):
    def __init__(self):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgres(Service):
    stop_signal = signal.SIGQUIT

    def __init__(self, folder):
        super().__init__()
        self.url = f"postgresql://hydra@127.0.0.1:{self.port}/postgres"
        initdb = Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))).resolve()
        self.options["cwd"] = folder
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            self.options["user"] = "nobody"
        setup = ["--username=hydra", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, folder, *setup], check=True, **self.options)
        self.command = [initdb.with_name("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", str(self.port)]
        self.command += ["-F", "-k", "", "-N", "300"]

    def answers(self):
        import psycopg

        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self, like=None):
        """The URL of an empty database, or of a copy of the one at `like`."""
        import psycopg

        name, template = f"db_{uuid.uuid4().hex}", like.rpartition("/")[2] if like else "template1"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{self.url.rpartition('/')[0]}/{name}"


def running(service):
    service.start()
    yield service
    service.stop()


@pytest.fixture(scope="session")
def redis_server():
    yield from running(Redis())


@pytest.fixture(scope="session")
def postgres_server():
    with tempfile.TemporaryDirectory(prefix="hydra-postgres-") as folder:
        yield from running(Postgres(folder))


@pytest.fixture(scope="session")
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture(scope="session")
def postgres_url(postgres_server):
    return postgres_server.new_database()


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    from django.db import connection

    if connection.vendor != "postgresql":
        yield
        return
    # A server of its own, so that a test may stop `postgres_server`.
    with tempfile.TemporaryDirectory(prefix="hydra-postgres-") as folder:
        for server in running(Postgres(folder)):
            connection.settings_dict.update(HOST="127.0.0.1", PORT=server.port)
            yield


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The test database goes with its folder. Dropping it would fail while any thread is still connected."""
    return True
