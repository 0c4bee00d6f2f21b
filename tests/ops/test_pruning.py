from datetime import timedelta

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from agents.errors import Refusal
from swarms.missions.control import steer
from swarms.missions.summary import mission_summary
from swarms.models import Mission, StoredStep


def micro_steps(mission):
    return StoredStep.objects.filter(run__mission=mission, run__role="micro").count()


def test_only_the_micro_transcripts_of_long_ended_missions_go(engine, files, monkeypatch, capsys, admin_client):
    monkeypatch.setattr("swarms.missions.batches.BATCH", 2)
    old, paused, recent = (engine.map(**files(3)) for _ in range(3))
    Mission.objects.exclude(pk=recent.pk).update(finished=timezone.now() - timedelta(days=31))
    Mission.objects.filter(pk=paused.pk).update(status="paused")
    steps, total, summary = micro_steps(old), StoredStep.objects.count(), mission_summary(old)
    assert steps > 5

    call_command("prune", "--dry-run")
    assert f"would be deleted: {steps}\n" in capsys.readouterr().out
    assert StoredStep.objects.count() == total

    call_command("prune")
    assert f"steps deleted: {steps}\n" in capsys.readouterr().out
    assert (micro_steps(old), StoredStep.objects.count()) == (0, total - steps)
    assert mission_summary(old) == summary

    assert admin_client.get(reverse("web:agent", args=[old.pk, 1, 0])).status_code == 200
    steer(old, "And what else?")
    assert engine.wait(old).status == "succeeded"


def test_a_negative_age_is_refused(db):
    with pytest.raises(Refusal, match="--days"):
        call_command("prune", "--days=-1")
