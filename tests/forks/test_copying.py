"""A branch is copied in several transactions, and exists only once it is whole."""

import pytest

from agents.errors import Refusal
from swarms.forks.copying import Copier
from swarms.forks.forking import fork
from swarms.missions.control import retry_failed
from swarms.missions.deletion import delete_mission, erase_hidden
from swarms.models import Job, Mission, Result
from tests.support.simulator import call, say


@pytest.fixture
def source(engine, simulator, files, monkeypatch):
    def model(asked):
        if asked.is_micro:
            return call("report", summary="Seen.", leads=[{"claim": asked.target, "confidence": 0.5}])
        return say("Done.") if asked.called else call("deploy_micro_agents", objective="Look.", targets_from="*.txt")

    monkeypatch.setattr("swarms.missions.batches.BATCH", 2)
    simulator.play(model)
    return engine.run(**files(5))


@pytest.fixture
def while_copying(monkeypatch):
    def meddle(act):
        copy_rest = Copier.copy_rest
        monkeypatch.setattr(Copier, "copy_rest", lambda copier: (copy_rest(copier), act()))

    return meddle


def test_every_batch_arrives_and_the_branch_is_unseen_and_idle_meanwhile(source, engine, while_copying):
    seen = []

    def look():
        erase_hidden()
        seen.extend([*Mission.objects.all(), *Job.objects.exclude(state="done")])

    while_copying(look)
    branch = engine.wait(fork(source))

    assert (seen, branch.status) == ([source], "succeeded")
    names = [listed.target for listed in source.listed_targets.all()]
    assert [listed.target for listed in branch.listed_targets.all()] == names and len(names) == 5
    leads = (
        branch.swarms.get().leads.order_by("result").values_list("claim", "result__target", "result__swarm__mission")
    )
    assert list(leads) == [(name, name, branch.pk) for name in names]


@pytest.mark.parametrize(("act", "says"), [(retry_failed, "retried"), (delete_mission, "deleted")])
def test_a_source_that_changes_meanwhile_gives_no_branch(source, engine, while_copying, act, says):
    Result.objects.filter(position=0).update(status="failed")
    while_copying(lambda: act(source))

    with pytest.raises(Refusal, match=says):
        fork(source)

    assert not Mission.objects.exclude(pk=source.pk).exists()
    engine.until(lambda: not Mission.with_hidden.exclude(pk=source.pk).exists())
    assert not Result.objects.exclude(swarm__mission=source.pk).exists()


def test_a_copy_that_the_eraser_may_have_begun_on_is_never_shown(source, engine, monkeypatch):
    monkeypatch.setattr("swarms.forks.forking.LONGEST_COPY_SECONDS", 0)

    with pytest.raises(Refusal, match="too long"):
        fork(source)

    engine.until(lambda: Mission.with_hidden.count() == 1)
