"""The jobs that carry a mission: a run of a parent, delegate or coordinator, and a map that has no parent model."""

import time
from functools import partial

from agents.loop import Ending, run_agent
from agents.steps import Step, UserMessage
from agents.tools.tool import Wait
from swarms.engine import hooks, jobs, prompts
from swarms.engine.assembly import Setup, assemble, prepare
from swarms.engine.batch import store_findings, store_steps
from swarms.engine.claim import Claim
from swarms.engine.closing import announce_swarm, close_if_done, close_on_quorum
from swarms.engine.events import emit
from swarms.engine.journal import ListeningJournal
from swarms.engine.lifecycle import Status, end_mission, shortfall
from swarms.engine.metered import MeteredModel
from swarms.engine.transactions import in_database
from swarms.findings.report import conclude
from swarms.findings.text import storable
from swarms.models import Mission, Result, Run

OTHERS = Wait("Waiting for the rest of the mission to finish.")
AT_ONCE = Wait("Reading a message.")


async def work_on_run(claim: Claim) -> hooks.Closing | Wait:
    run, history, setup, model = await in_database(_load, claim)
    agent = await assemble(setup, model)
    if not setup.swarm and run.prompt != agent.prefix.system:
        store_prompt = Run.objects.filter(pk=run.pk).update
        await claim.transact(lambda mission: store_prompt(prompt=storable(agent.prefix.system)))
    journal = ListeningJournal(claim, run, history)
    if run.result:
        claim.swarm, journal.position = setup.swarm, run.result.position
        claim.batch.started.append(run.result.pk)
    journal.record()
    outcome = await run_agent(agent, journal)
    return outcome if isinstance(outcome, Wait) else partial(_close, journal, outcome)


def _load(claim: Claim) -> tuple[Run, list[Step], Setup, MeteredModel]:
    run = Run.objects.select_related("result__swarm").get(pk=claim.job.key)
    run.mission = claim.mission  # so that hooks can see its head and options without a query
    return run, run.history(), *prepare(claim, run, run.result.swarm if run.result else None)


def _close(journal: ListeningJournal, ending: Ending, mission: Mission) -> Wait | None:
    run = journal.run
    if messages := journal.take_messages(ending=True) if not (ending.cause or run.result) else []:
        emit(mission.pk, "step", run=run.pk, steps=len(journal.history) + len(messages))
        jobs.wake_run(mission.pk, run.pk)
        return AT_ONCE
    if run.role == Run.Role.PARENT and not ending.cause and jobs.others_at_work(mission.pk):
        return OTHERS
    if run.role == Run.Role.DELEGATE and not ending.cause and run.children.filter(role=run.role, status__in=Run.OPEN):
        return OTHERS
    run.status = Run.Status.FAILED if ending.cause else Run.Status.DONE
    run.answer, run.error, run.ended = storable(ending.answer), storable(ending.error), time.time()
    run.save(update_fields=["status", "answer", "error", "ended"])
    emit(mission.pk, "step", run=run.pk, steps=len(journal.history))
    if run.result:
        _close_coordinator(run.result, journal.history, ending)
    elif run.role == Run.Role.DELEGATE:
        for notify in hooks.DELEGATE_ENDED:
            notify(run)
    elif ending.cause:
        end_mission(mission, Status.FAILED, ending.answer, f"The parent did not finish. {ending.error}")
    else:
        missed = shortfall(mission)
        end_mission(mission, Status.PARTIAL if missed else Status.SUCCEEDED, ending.answer, missed)
    return None


def _close_coordinator(result: Result, history: list[Step], ending: Ending) -> None:
    swarm = result.swarm
    finding = conclude(history, fields=swarm.fields, stopped=ending.error, cause=ending.cause)
    store_findings(swarm, {result.pk: finding})
    announce_swarm(swarm)
    close_if_done(swarm)
    close_on_quorum(swarm)


async def finish_stop(claim: Claim) -> hooks.Closing:
    """Reached only if whoever stopped the mission died halfway."""
    return partial(end_mission, status=Status.CANCELLED)


async def work_on_map(claim: Claim) -> hooks.Closing:
    return _close_map


def _close_map(mission: Mission) -> Wait | None:
    swarm = mission.swarms.get()
    if not swarm.finished:
        return Wait("Waiting for the swarm.")
    if mission.steers.exists():
        # A person has a question, so from here on the mission has a parent like any other.
        brief = prompts.join(mission.goal, "A swarm has done this for each target.", swarm.digest)
        store_steps(mission.pk, [UserMessage(brief)])
        jobs.root_job(mission.pk).update(kind="run", woken=True)
        return AT_ONCE
    Run.objects.filter(pk=mission.pk).update(status=Run.Status.DONE, ended=time.time())
    missed = shortfall(mission)
    if swarm.results.filter(status__in=(Result.Status.SUCCESS, Result.Status.INCOMPLETE)).exists():
        end_mission(mission, Status.PARTIAL if missed else Status.SUCCEEDED, error=missed)
    else:
        end_mission(mission, Status.FAILED, error=f"Every target failed. The first: {swarm.results.all()[0].error}")
    return None
