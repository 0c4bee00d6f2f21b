"""A team mission's root job. It calls no model: once woken, it collects what has ended and starts what is due."""

import asyncio
import time
from functools import partial

import msgspec
from django.conf import settings

from agents.tools.tool import Wait
from agents.workspace.folder import Folder
from swarms.engine import hooks, jobs
from swarms.engine.assembly import mission_root
from swarms.engine.claim import Claim
from swarms.engine.lifecycle import Status, end_mission
from swarms.engine.transactions import in_database
from swarms.findings.text import one_line
from swarms.findings.values import Target
from swarms.inputs.sources import Files, matching_files
from swarms.models import Mission, Run
from swarms.teams.collecting import collect
from swarms.teams.finishing import Handoff
from swarms.teams.graph import Step, Team
from swarms.teams.models import Lineup, states_of
from swarms.teams.schedule import ASKING, DELIVERED, State, due_steps, halting_step
from swarms.teams.starting import start_step

GAPS_SHOWN = 5


async def work_on_team(claim: Claim) -> hooks.Closing:
    lineup = await in_database(lambda: claim.mission.lineup)
    while due := await claim.transact(partial(_due, lineup)):
        step = due[0]  # one at a time, because a start can fail and so halt the rest
        files = await _files(claim.mission, step.swarm.glob) if step.swarm and step.swarm.glob else []
        await claim.transact(partial(start_step, lineup, step, files))
    return partial(_close, lineup)


def _due(lineup: Lineup, mission: Mission) -> list[Step]:
    records = lineup.records()
    for record in records.values():
        collect(lineup.team, record)
    return due_steps(lineup.team, states_of(records))


async def _files(mission: Mission, glob: str) -> list[Target]:
    files = Files(Folder(await in_database(mission_root, mission), home=settings.HYDRA_HOME))
    return (await asyncio.to_thread(matching_files, glob, files)).targets


def _close(lineup: Lineup, mission: Mission) -> Wait | None:
    team, records = lineup.team, lineup.records()
    if step := halting_step(team, states_of(records)):
        end_mission(mission, Status.FAILED, error=f"The team halted at {step.name}. {records[step.number].error}")
        return None
    if asking := [team.step(number).name for number, record in records.items() if record.state in ASKING]:
        return Wait(f"The team needs a decision on {', '.join(asking)}.", for_person=True)
    last = records[team.last.number]
    if last.state not in DELIVERED or jobs.others_at_work(mission.pk):
        return Wait("Waiting for the team's steps.")
    gaps = [
        f"Step {number} ({team.step(number).task.label}), {record.state}: {one_line(record.error, 300)}"
        for number, record in records.items()
        if record.state != State.DONE
    ]
    Run.objects.filter(pk=mission.pk).update(status=Run.Status.DONE, ended=time.time())
    answer = _answer(team, msgspec.json.decode(last.output, type=Handoff))
    end_mission(mission, Status.PARTIAL if gaps else Status.SUCCEEDED, answer, "\n".join(gaps[:GAPS_SHOWN]))
    return None


def _answer(team: Team, handoff: Handoff) -> str:
    if team.contract:
        return _as_block(handoff.result)
    return f"{handoff.summary}\n\n{_as_block(handoff.fields)}" if handoff.fields else handoff.summary


def _as_block(value: object) -> str:
    """Indented, it is both valid JSON and a Markdown code block."""
    return "    " + msgspec.json.format(msgspec.json.encode(value)).decode().replace("\n", "\n    ")
