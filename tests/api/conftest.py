import pytest

from tests.support.simulator import call, say


@pytest.fixture
def engine(engine, simulator):
    """With a model that needs no files."""
    simulator.play(lambda asked: call("report", summary=f"Saw {asked.target}.") if asked.is_micro else say("Done."))
    return engine
