"""The real engine and Celery worker in the test process, with the default model on the simulator."""

import pytest

from tests.support.services import wait_until


class EngineUnderTest:
    until = staticmethod(wait_until)

    @property
    def running(self):
        from swarms.engine.embedded import running_engine

        return running_engine()

    def start(self):
        from swarms.engine.embedded import start_engine

        start_engine()
        wait_until(lambda: self.running)

    def stop(self):
        from swarms.engine.embedded import stop_engine

        stop_engine()

    def restart(self):
        self.stop()
        self.start()

    def launch(self, goal="Look into it.", **choices):
        """`launch(Launch(...))`, except that targets may be plain names and fields plain `name:type` strings."""
        from swarms.findings.fields import parse_field
        from swarms.findings.values import Target
        from swarms.missions.launch import Launch, launch

        targets = [Target(t) if isinstance(t, str) else t for t in choices.pop("targets", ())]
        fields = [parse_field(f) if isinstance(f, str) else f for f in choices.pop("fields", ())]
        return launch(Launch(goal, targets=targets, fields=fields, **choices))

    def wait(self, mission, timeout=60):
        """Until the mission has ended or paused, and no worker holds its jobs."""

        def settled():
            mission.refresh_from_db()
            held = mission.jobs.filter(state="running", afterwards=False)
            return mission.status not in mission.ACTIVE and not held.exists()

        wait_until(settled, timeout)
        mission.refresh_from_db()
        return mission

    def run(self, goal="Look into it.", **choices):
        return self.wait(self.launch(goal, **choices))

    def map(self, targets, goal="Look into it.", **choices):
        return self.run(goal, mode="map", targets=targets, **choices)


@pytest.fixture
def engine(transactional_db, simulator, monkeypatch):
    for name, value in simulator.env.items():
        monkeypatch.setenv(name, value)
    engine = EngineUnderTest()
    engine.start()
    yield engine
    engine.stop()


@pytest.fixture
def files(tmp_path):
    """`files(n)` writes n small documents and returns the launch choices that make them the targets."""

    def write(count):
        folder = tmp_path / "files"
        folder.mkdir(exist_ok=True)
        names = [f"doc{number:04}.txt" for number in range(count)]
        for number, name in enumerate(names):
            (folder / name).write_text(f"Document {number} is worth {number * 10} dollars.\n")
        return {"folder": folder, "targets": names}

    return write
