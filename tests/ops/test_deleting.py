"""Deleting a mission that is too large to go in one transaction."""

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db.models import QuerySet

from swarms.approvals.models import Approval
from swarms.engine import hooks
from swarms.forks.forking import fork
from swarms.forks.models import Fork
from swarms.mail.models import Conversation, Message
from swarms.missions import deletion
from swarms.models import Budget, Mission, Result, StoredStep
from tests.support.mail import by_name, mail, quiet
from tests.support.simulator import call, say


@pytest.fixture(autouse=True)
def all_are_large(monkeypatch):
    monkeypatch.setattr(deletion, "FEW", 0)
    monkeypatch.setattr("swarms.missions.batches.BATCH", 2)


@pytest.fixture
def no_eraser(monkeypatch):
    """As if the process had died on answering."""
    monkeypatch.setattr(deletion, "start_erasing", lambda: None)


def census():
    models = [model for model in apps.get_models() if model.__module__.startswith("swarms.")]
    return {model.__name__: QuerySet(model).count() for model in models if model.__name__ != "Worker"}


def test_all_of_it_goes_and_nothing_of_another(engine, files, admin_client):
    engine.map(**files(3))
    before = census()
    mission = engine.map(**files(5))

    admin_client.post(f"/missions/{mission.pk}/delete/")

    engine.until(lambda: census() == before)


def test_it_is_gone_from_every_interface_before_a_row_is_erased(
    engine, files, no_eraser, admin_client, people, api, capsys
):
    launch = {"goal": "Secret errand.", "owner": people["owner"], "idempotency_key": "once"} | files(3)
    mission = engine.map(**launch)
    Approval.objects.create(mission=mission, run_id=mission.pk, tool="secret_tool", status="denied")
    lists = ("/", "/missions/", "/approvals/")
    assert all("Secret errand" in admin_client.get(path).text for path in lists)

    assert api.delete(f"/missions/{mission.pk}").status_code == 204

    assert Result.objects.count() == 3
    assert not any("Secret errand" in admin_client.get(path).text for path in lists)
    for rest in ("", "results/1/", "results/1/export.csv", "agents/1/0/"):
        assert admin_client.get(f"/missions/{mission.pk}/{rest}").status_code == 404
    assert (api.get(f"/missions/{mission.pk}").status_code, api.get("/missions").json()["count"]) == (404, 0)
    assert "hydra_usage_calls 0.0" in admin_client.get("/metrics").text
    call_command("missions", "--json")
    assert capsys.readouterr().out.strip() == "[]"
    assert engine.map(**launch).pk != mission.pk


@pytest.mark.parametrize("carry_on", [lambda: call_command("prune"), lambda: [tidy() for tidy in hooks.TIDYING]])
def test_erasing_carries_on_after_a_crash(engine, files, no_eraser, monkeypatch, carry_on):
    before = census()
    deletion.delete_mission(engine.map(**files(5)))
    erase_steps = deletion.delete_in_batches
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(deletion, "delete_in_batches", lambda rows: erase_steps(rows) / (Result.objects.count() == 5))
        deletion.erase_hidden()
    assert (Result.objects.count(), Mission.objects.count()) == (3, 0)

    carry_on()

    engine.until(lambda: census() == before)


def test_a_branch_and_its_budget_outlive_their_source(engine, simulator, files, no_eraser, admin_client):
    def model(asked):
        if asked.is_micro:
            return call("report", summary="Seen.")
        return say("Done.") if asked.called else call("deploy_micro_agents", objective="Look.", targets_from="*.txt")

    simulator.play(model)
    source = engine.run(folder=files(5)["folder"])
    branch = engine.wait(fork(source))

    deletion.delete_mission(source)

    assert Fork.objects.get().source is None
    assert source.pk not in admin_client.get(f"/missions/{branch.pk}/family/").text
    deletion.erase_hidden()
    assert (Budget.objects.get(), Result.objects.count()) == (branch.budget, 5)
    assert set(StoredStep.objects.values_list("run", flat=True)) == {branch.pk}


def test_a_conversation_forgets_it_at_once(pair, engine, simulator, no_eraser, admin_client):
    simulator.play(by_name(scout=[mail("analyst"), say("Done.")]))
    engine.launch(head="scout")
    quiet()
    reader, url = Message.objects.get().read_by, Conversation.objects.get().get_absolute_url()
    assert reader.pk in admin_client.get(url).text

    deletion.delete_mission(reader)

    assert reader.pk not in admin_client.get(url).text
