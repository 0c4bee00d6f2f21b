import pytest

from swarms.engine import spawning
from swarms.models import Run
from tests.support.simulator import call


def test_a_swarms_totals_are_those_of_its_runs(engine, simulator, monkeypatch):
    monkeypatch.setattr(spawning, "LARGEST_SHARD", 20)
    simulator.latency = 0.02
    simulator.play(lambda asked: call("report", summary="Fine.") if asked.step else call("ls"))

    swarm = engine.map([f"lot {number}" for number in range(45)]).swarms.get()

    runs = Run.objects.filter(role="micro")
    assert list(swarm.results.values_list("shard", flat=True)) == [1] * 20 + [2] * 20 + [3] * 5
    assert swarm.absorbed_tokens == sum(run.context_tokens for run in runs) > 0
    assert swarm.work_seconds == pytest.approx(sum(run.model_seconds + run.tool_seconds for run in runs))
    assert swarm.queue_seconds == pytest.approx(sum(run.queue_seconds for run in runs))
    assert swarm.began in {run.started for run in runs}
