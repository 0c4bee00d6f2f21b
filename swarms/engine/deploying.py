"""The tools by which a parent fans out: `write_note` and `deploy_micro_agents`."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from agents.errors import Refusal
from agents.heads.head import Head
from agents.heads.resolver import resolve_head
from agents.steps import Step, ToolMessage
from agents.tools.tool import Context, Output, Rank, Wait, tool
from agents.workspace.folder import Folder
from swarms.engine import prompts
from swarms.engine.claim import Claim
from swarms.engine.spawning import MAX_TARGETS, TARGET_COLUMNS, Spawn, spawn_swarm
from swarms.engine.transactions import in_database
from swarms.findings.fields import parse_fields
from swarms.findings.values import Target
from swarms.models import Mission, Swarm
from swarms.tables.query import Query, select_results

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

MAX_NOTES = 60_000  # characters, all of which every micro-agent inherits
MAX_PASSED_DOWN = 8_000  # of a parent's notes, to its coordinators' micro-agents
EARLIER_SWARM = re.compile(r"swarm[ :#]*(\d{1,9})(?:(?:\s+where\b|\s*:|\s)(.*))?", re.IGNORECASE | re.DOTALL)


class Note(Struct):
    text: str


class SubMission(Struct):
    target: str
    objective: str = ""


class Deployment(Struct):
    objective: Annotated[str, Meta(description="What to find out about each target.")] = ""
    targets_from: Annotated[
        str,
        Meta(description='A glob such as "docs/**/*.pdf"; "mission" for its list; or "swarm 1 where status = failed".'),
    ] = ""
    sub_missions: Annotated[list[SubMission], Meta(description="Instead of targets_from.")] = []
    fields: Annotated[
        list[str],
        Meta(description="Columns as name:type:description. Types: text number integer boolean date choice(a,b) list."),
    ] = []
    head: Annotated[str, Meta(description="One of your peers, to run them as.")] = ""
    quorum: Annotated[int, Meta(ge=0, description="Stop once this many targets give a high-confidence lead.")] = 0


class DeepDeployment(Deployment):
    coordinators: Annotated[bool, Meta(description="Give each target an agent that deploys its own swarm.")] = False


def scratchpad(history: Sequence[Step]) -> str:
    notes = (step.data for step in history if isinstance(step, ToolMessage) and step.name == write_note.name)
    return "\n".join(filter(None, notes))


@tool(Note, rank=Rank.COORDINATOR)
async def write_note(context: Context, note: Note) -> Output:
    """Add to your scratchpad, which the micro-agents that you deploy later inherit."""
    if (room := MAX_NOTES - len(scratchpad(context.history))) < len(note.text):
        raise Refusal(f"The scratchpad has room for {max(room, 0):,} more characters. Write a shorter note.")
    return Output("Noted.", data=note.text)


async def deploy_micro_agents(context: Context, deployment: Deployment) -> Output | Wait:
    """Work on many independent targets at once, one read-only micro-agent each. Returns a digest of their reports."""
    claim = context.need(Claim)
    swarm = await in_database(Swarm.objects.filter(origin=context.origin).first)
    if swarm is None:
        files = await _files(context, deployment.targets_from.strip())
        swarm = await claim.transact(partial(_spawn, context, deployment, files))
    if not swarm.finished:
        return Wait(f"Waiting for swarm {swarm.number}.")
    return Output(swarm.digest, data={"swarm": swarm.number})


deploy = tool(Deployment, rank=Rank.COORDINATOR, timeout=600)(deploy_micro_agents)
deploy_deep = tool(DeepDeployment, rank=Rank.DELEGATE, timeout=600)(deploy_micro_agents)


def teach_spawning(setup: "Setup") -> None:
    if deploy.name in setup.tools and setup.rank >= Rank.DELEGATE:
        setup.sections.append(prompts.SPAWNING)
        if setup.head.hierarchical:
            setup.tools[deploy.name] = deploy_deep


async def _files(context: Context, source: str) -> list[Target] | None:
    if not source or source.lower() == "mission" or EARLIER_SWARM.fullmatch(source):
        return None
    folder = context.need(Folder, "This mission has no workspace to match a glob in. Use sub_missions.")

    def match() -> list[Target]:
        paths = islice(folder.walk(glob=source), MAX_TARGETS + 1)
        return [Target(path, size=folder.resolve(path).stat().st_size) for path in paths]

    if files := await asyncio.to_thread(match):
        return files
    raise Refusal(f"No file matches {source!r}. Look with ls or find, then try another glob.")


def _spawn(context: Context, deployment: Deployment, files: list[Target] | None, mission: Mission) -> Swarm:
    if deployment.sub_missions and deployment.targets_from:
        raise Refusal("Give either sub_missions or targets_from, and not both.")
    if not (deployment.sub_missions or deployment.targets_from.strip()):
        raise Refusal('Name the targets: with targets_from (a glob such as "*.pdf", or "mission") or sub_missions.')
    if not deployment.objective and not (deployment.sub_missions and all(s.objective for s in deployment.sub_missions)):
        raise Refusal("Give an objective: what should be found out about each target?")
    own, notes = context.need(Claim).swarm, scratchpad(context.history)
    if own:
        notes = prompts.join(own.options["notes"][:MAX_PASSED_DOWN], notes)
    # The columns that a person asked for are never dropped or retyped.
    asked = own.fields if own else mission.fields
    added = [field for field in parse_fields(deployment.fields) if field.name not in {field.name for field in asked}]
    spawn = Spawn(
        mission,
        context.run_id,
        context.origin,
        _micro_head(context.head, deployment.head),
        deployment.objective,
        files or _targets(deployment, mission),
        (*asked, *added),
        notes,
        deployment.quorum or (None if own else mission.options.get("quorum")),
        isinstance(deployment, DeepDeployment) and deployment.coordinators,
    )
    return spawn_swarm(spawn)


def _targets(deployment: Deployment, mission: Mission) -> Iterable[Target]:
    if deployment.sub_missions:
        return [Target(sub.target, sub.objective) for sub in deployment.sub_missions]
    earlier = EARLIER_SWARM.fullmatch(deployment.targets_from.strip())
    if earlier is None:
        return (listed.as_target() for listed in mission.listed_targets.iterator())
    swarm = mission.swarms.filter(number=earlier[1]).first()
    if swarm is None:
        raise Refusal(f"There is no swarm {earlier[1]}.")
    rows = select_results(swarm, Query(filter=earlier[2] or "")).only(*TARGET_COLUMNS)
    return [replace(row.as_target(), objective="") for row in rows.iterator()]


def _micro_head(head: Head, name: str) -> Head:
    """A peer lends its prompt and model, but nothing that the deploying head could not use itself."""
    if name in ("", head.name):
        return head
    if name not in head.peers:
        raise Refusal(
            f"{name!r} is not one of your peers ({', '.join(head.peers) or 'you have none'}). Leave head out."
        )
    peer = resolve_head(name)
    return replace(
        peer,
        model=peer.model or head.model,
        authority=head.authority,
        dir=head.dir,
        tools=tuple(name for name in peer.tools if name in head.tools),
        data_sources=tuple(name for name in peer.data_sources if name in head.data_sources),
    )
