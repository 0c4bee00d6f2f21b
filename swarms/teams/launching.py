"""Starting a team's mission. Whatever can be refused is refused here, before anything runs."""

import dataclasses
from collections.abc import Callable

import msgspec
from django.db import transaction
from msgspec.structs import replace

from agents.documents.pool import SEARCHERS
from agents.errors import Refusal
from agents.heads.head import Head
from agents.heads.resolver import resolve_heads
from swarms.inputs.request import LaunchRequest
from swarms.inputs.service import Plan, plan, start_plan
from swarms.missions.launch import with_model
from swarms.models import Mission
from swarms.teams.graph import Team
from swarms.teams.models import MODE, Lineup, StepRecord, is_team

# Through these a member could have another head act beyond the team's authority.
REACHING_OUT = ("delegate", "dispatch_message", "onboard_agent")


def start_team(team: Team, request: LaunchRequest, on_plan: Callable[[Plan], None] = lambda planned: None) -> Mission:
    heads = {name: with_model(head, request.model) for name, head in member_heads(team).items()}
    planned = plan(dataclasses.replace(request, head=team.lead))
    on_plan(planned)
    _check_inputs(team, planned)
    _try_contract(team.contract)
    wanted = dataclasses.replace(planned.launch, mode=MODE, head=heads[team.lead])
    with transaction.atomic():
        mission = start_plan(dataclasses.replace(planned, launch=wanted))
        stored = {"graph": msgspec.to_builtins(team), "head_snapshots": msgspec.to_builtins(heads)}
        if is_team(mission) and Lineup.objects.get_or_create(mission=mission, defaults=stored)[1]:
            StepRecord.objects.bulk_create(StepRecord(mission=mission, number=step.number) for step in team.steps)
    return mission


def member_heads(team: Team, known: dict[str, Head] | None = None) -> dict[str, Head]:
    """Each member's head as it runs in this team."""
    known = known or resolve_heads()
    if missing := [member.name for member in team.members if member.name not in known]:
        raise Refusal(
            f"The team needs {', '.join(missing)}, but no head has that name. "
            f"Install it from the registry, or choose from: {', '.join(known)}."
        )
    heads = {
        member.name: replace(
            head := known[member.name],
            authority=head.authority.within(member.ceiling),
            tools=tuple(name for name in head.tools if name not in REACHING_OUT),
            peers=(),
        )
        for member in team.members
    }
    for step in team.steps:
        if heads[step.task.owner].authority.read == "prohibited":
            raise Refusal(f"{step.task.owner} may not even read, so it cannot do {step.name}. Mend the `authority`.")
    return heads


def _check_inputs(team: Team, planned: Plan) -> None:
    if team.takes_list and not planned.found.targets:
        raise Refusal("This team works through a list of targets. Give it one.")
    if planned.found.targets and not team.takes_list:
        raise Refusal("No step of this team takes a list of targets. Leave the list out.")
    for step in team.steps:
        if step.swarm and step.swarm.glob and not planned.files.folder:
            raise Refusal(f"This team needs files, for {step.name}. Choose a workspace, or upload some.")


def _try_contract(contract: str) -> None:
    """References that loop show only when they are followed."""
    from swarms.teams.contract import SECONDS, faults_in

    if '"$ref"' in contract:
        try:
            SEARCHERS.submit(SECONDS, faults_in, contract, {}).result()
        except Refusal as refusal:
            raise Refusal(f"The team's result contract cannot be checked: {refusal}") from None
