"""Seeing a mission through, whichever process runs it."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connection

from agents.errors import Refusal
from swarms.engine.embedded import running_engine, start_engine
from swarms.engine.transactions import DATABASE_DOWN
from swarms.missions.control import pause
from swarms.models import Job, Mission, Worker
from swarms.terminal.console import say
from swarms.terminal.progress import ProgressLine
from swarms.terminal.prompts import ask_person
from swarms.terminal.signals import Signals

POLL_SECONDS = 0.02
LOOK_AROUND_SECONDS = 0.3
AFTERWARDS_SECONDS = 60


def wait_for_family(mission: Mission, signals: Signals) -> None:
    """Those that share its budget, such as the ones that its mail started, may have no other engine."""
    while True:
        try:
            wait_for(mission, signals)
            while other := Mission.objects.filter(budget=mission.budget_id, status__in=Mission.ACTIVE).last():
                wait_for(other, signals)
            return
        except DATABASE_DOWN:
            say("The database did not answer. Waiting for it to come back.")
            wait_for_database(mission, signals)


def wait_for_database(mission: Mission, signals: Signals) -> None:
    while not signals.caught:
        connection.close()
        time.sleep(LOOK_AROUND_SECONDS)
        with suppress(*DATABASE_DOWN):
            return connection.ensure_connection()
    raise Refusal(f"Mission {mission.pk} could not be paused, so it goes on once the database and a worker are up.")


def wait_for(mission: Mission, signals: Signals) -> None:
    """Return once it has ended or is paused. A signal pauses it."""
    line, next_look = ProgressLine(mission.pk), 0.0
    while status_of(mission.pk) in Mission.ACTIVE and not signals.caught:
        if time.monotonic() >= next_look:
            ensure_an_engine(mission)
            attend_to_waits(mission, signals, line.clear)
            next_look = time.monotonic() + LOOK_AROUND_SECONDS
        line.tick()
        time.sleep(POLL_SECONDS)
    if signals.caught:
        pause(mission, "Interrupted at the terminal.")
    line.clear()


def status_of(mission_id: str) -> str:
    # Asked 50 times a second beside the engine. Through the ORM it would cost ten times as much.
    with connection.cursor() as cursor:
        cursor.execute("SELECT status FROM swarms_mission WHERE id = %s", [mission_id])
        return str((cursor.fetchone() or [""])[0])


def ensure_an_engine(mission: Mission) -> None:
    if not (settings.HYDRA_REDIS_URL and Worker.objects.alive().exists()) or is_needed_for_its_folder(mission):
        start_engine()


def is_needed_for_its_folder(mission: Mission) -> bool:
    """A worker has turned the mission down, and this machine has what it lacked."""
    turned_down = mission.jobs.filter(state=Job.State.QUEUED).exclude(reason="")
    return bool(mission.folder) and turned_down.exists() and Path(mission.folder).is_dir()


def attend_to_waits(mission: Mission, signals: Signals, clear_line: Callable[[], None]) -> None:
    reasons = mission.jobs.asking().values_list("reason", flat=True)
    if reasons.exists():
        clear_line()
        with signals.breaking():
            if ask_person(mission):
                return
        if not signals.caught and (reason := reasons.first()) is not None:
            pause(mission, f"It waits for a person, and nobody answered at the terminal: {reason}")


def finish_afterwards(mission: Mission, signals: Signals) -> None:
    """Let this process's engine do what follows a mission's end, since there may be no other."""
    family = Job.objects.filter(mission__budget=mission.budget_id)
    left = family.filter(afterwards=True, state__in=(Job.State.QUEUED, Job.State.RUNNING))
    deadline = time.monotonic() + AFTERWARDS_SECONDS
    while running_engine() and not signals.caught and time.monotonic() < deadline:
        try:
            if not left.exists():
                return
        except DATABASE_DOWN:
            wait_for_database(mission, signals)
        time.sleep(5 * POLL_SECONDS)
