"""From a stored head to an agent that the loop can run."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from msgspec.structs import replace

from agents.bundles.store import bundle_folder
from agents.errors import Refusal
from agents.heads.head import Head
from agents.history import BYTES_PER_TOKEN
from agents.lease import Lease
from agents.llm.request import Prefix
from agents.loop import Agent
from agents.providers import resolve_endpoint
from agents.tools.catalog import tools_named
from agents.tools.tool import Context, Rank, Tool
from agents.tools.toolbox import Approver, Toolbox, nobody_to_ask
from agents.workspace.folder import Folder
from swarms.engine import bulk, hooks, prompts
from swarms.engine.claim import Claim
from swarms.engine.lifecycle import Pause
from swarms.engine.metered import MeteredModel
from swarms.findings.report import report_tool
from swarms.findings.values import Target
from swarms.models import Mission, Run, Swarm

COORDINATOR_STEPS = 30
LARGEST_OUTPUT, SMALLEST_OUTPUT = 50_000, 1000


@dataclass
class Setup:
    """What an agent will be made of, while `hooks.PREPARING` may still change it."""

    mission: Mission
    head: Head
    rank: Rank
    run: Run | None  # None for micro-agents, which share one setup
    swarm: Swarm | None  # the swarm that a micro-agent or coordinator belongs to
    steps: int
    tools: dict[str, Tool[Any]]
    resources: dict[type, object]
    sections: list[str]  # of the system prompt
    approver: Approver = nobody_to_ask
    closing_tool: str | None = None  # the call that ends it; without one, it ends by answering in text
    # Changes one micro-agent's clone of the context. It runs on the loop, so it may not use the ORM.
    bind: Callable[[Context, Target], Context] | None = None


def mission_root(mission: Mission) -> Path | None:
    if mission.bundle:
        return bundle_folder(mission.bundle)
    return Path(mission.folder) if mission.folder else None


def head_of(run: Run, mission: Mission) -> Head:
    """The head that a parent, delegate or coordinator runs as."""
    if run.head_snapshot:
        return msgspec.convert(run.head_snapshot, Head)
    return run.result.swarm.head if run.result else mission.head


def prepare(claim: Claim, run: Run | None, swarm: Swarm | None) -> tuple[Setup, MeteredModel]:
    """Gather a run's setup, or with no run that of a swarm's micro-agents. Call it off the loop."""
    mission = claim.mission
    head = head_of(run, mission) if run else swarm.head if swarm else mission.head
    rank = Rank[run.role.upper()] if run else Rank.MICRO
    steps = {Rank.MICRO: head.micro_steps, Rank.COORDINATOR: COORDINATOR_STEPS}.get(rank, head.max_steps)
    setup = Setup(mission, head, rank, run, swarm, steps, tools_named(head.tools), {Claim: claim}, [])
    if (root := mission_root(mission)) or head.dir:
        setup.resources[Folder] = Folder(root, home=settings.HYDRA_HOME, mounts=[Path(head.dir)] if head.dir else [])
    if swarm:
        setup.tools["report"], setup.closing_tool = report_tool(swarm.fields), "report"
    for adjust in hooks.PREPARING:
        adjust(setup)
    try:
        endpoint = resolve_endpoint((rank is Rank.MICRO and setup.head.micro_model) or setup.head.model)
    except Refusal as refusal:
        raise Pause(Mission.Pause.PROVIDER, str(refusal)) from None
    return setup, MeteredModel(claim, endpoint, "heavy" if swarm else "fast")


async def assemble(setup: Setup, model: MeteredModel) -> Agent:
    head, swarm = setup.head, setup.swarm
    context = Context(head, setup.rank, setup.resources, setup.run.pk if setup.run else "")
    toolbox = Toolbox(setup.tools.values(), context, setup.approver)
    system = prompts.join(swarm.prefix if swarm else head.prompt, *setup.sections)
    prefix = Prefix(system, toolbox.specs, shared=swarm is not None and swarm.size > 1)
    micro = setup.rank is Rank.MICRO
    lease = Lease(setup.steps, head.micro_tokens, head.micro_seconds) if micro else Lease(setup.steps)
    max_output, room = head.max_output_tokens, None
    if window := await model.claim.engine.gateway.client.context_window(model.endpoint):
        max_output = min(max_output, window // 4)
        prefix_size = len(system.encode()) + len(bulk.as_json(toolbox.specs))
        room = (window - max_output) * BYTES_PER_TOKEN - prefix_size
        context = replace(context, output_limit=min(max(room // 3, SMALLEST_OUTPUT), LARGEST_OUTPUT))
    return Agent(model, prefix, toolbox, context, lease, max_output, room, setup.closing_tool)
