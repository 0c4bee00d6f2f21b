"""The team builder: a small mission in which a model proposes a team, and code checks it."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from django.utils.text import slugify
from msgspec import Meta, Struct

from agents.heads.head import Head
from agents.heads.resolver import resolve_heads
from agents.steps import ToolMessage
from agents.tools.tool import Context, Output, tool
from swarms.engine.transactions import in_database
from swarms.findings.text import one_line
from swarms.inputs.request import LaunchRequest
from swarms.inputs.sources import find_files
from swarms.missions.launch import Launch, launch
from swarms.models import Mission, StoredStep
from swarms.models.run import decode_step
from swarms.teams.adapter import MANIFEST, NO_CHANGES, adapt_texts
from swarms.teams.graph import FailurePolicy
from swarms.teams.launching import member_heads

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

OPTION = "team_builder"
RAIL = "workflow.taskrail.json"
BUDGET_USD = 0.5
MAX_STEPS = 30

PROMPT = """\
You design a team of agents for the goal that you are given. Do not work on the goal yourself. Use as few steps as \
will do. A step sees only the outputs of the steps that it depends on, and steps that do not depend on each other run \
at once. Where one question must be asked of many files or items, make that step a swarm, with fields for its table. \
End with one step by the lead that depends on the rest. If there is a workspace, look at it briefly first. Then call \
`propose_team`. A person will review the team before it runs."""

BUILDER = Head("team-builder", prompt=PROMPT, tools=("ls", "find", "read"), authority=NO_CHANGES, max_steps=12)


class ProposedStep(Struct):
    name: Annotated[str, Meta(max_length=60, description="In snake_case.")]
    owner: Annotated[str, Meta(description="One of the heads.")]
    instructions: Annotated[str, Meta(max_length=4000)]
    done_when: Annotated[str, Meta(max_length=1000)]
    depends_on: Annotated[list[str], Meta(description="Names of steps.")] = []
    fields: Annotated[
        list[str],
        Meta(description="Outputs as name:type:description. Types: text number integer boolean date choice(a,b) list."),
    ] = []
    glob: Annotated[str, Meta(description="Makes it a swarm, with one read-only agent for each matching file.")] = ""
    rows_of: Annotated[str, Meta(description="Makes it a swarm over the rows that this earlier step gives.")] = ""
    where: Annotated[str, Meta(description="If rows_of is a swarm, a filter on its fields: risk = high")] = ""
    sign_off: Annotated[bool, Meta(description="A person must accept its output.")] = False

    def as_task(self, number: int) -> dict[str, Any]:
        task = {"task_id": number, "task_name": self.name, "owner": self.owner, "constraints": [self.instructions]}
        task |= {"validation": self.done_when, "depends_on": self.depends_on, "fields": self.fields}
        over = {key: value for key in ("glob", "rows_of", "where") if (value := getattr(self, key))}
        return task | {"sign_off": self.sign_off, "swarm": over or None}


class Design(Struct):
    title: Annotated[str, Meta(min_length=1, max_length=80)]
    objective: Annotated[str, Meta(max_length=1000, description="What the team is for, in one sentence.")]
    lead: Annotated[str, Meta(description="The head that owns the last step.")]
    steps: Annotated[list[ProposedStep], Meta(min_length=1, max_length=MAX_STEPS)]
    changes_things: Annotated[bool, Meta(description="Only if the goal needs files or systems changed.")] = False
    failure_policy: FailurePolicy = "retry"

    def as_files(self) -> dict[str, str]:
        import yaml

        team = {
            "name": slugify(self.title) or "team",
            "title": self.title,
            "objective": self.objective,
            "lead": self.lead,
            "members": [{"name": name} for name in dict.fromkeys([self.lead, *(step.owner for step in self.steps)])],
            "orchestration": {"workflow": RAIL, "failure_policy": self.failure_policy},
            "authority": {"mutate": "explicit_approval" if self.changes_things else "prohibited"},
        }
        rail = {"title": self.title, "rail": [step.as_task(number) for number, step in enumerate(self.steps, 1)]}
        return {MANIFEST: yaml.safe_dump({"team": team}, sort_keys=False), RAIL: json.dumps(rail, indent=2)}


@tool(Design)
async def propose_team(context: Context, design: Design) -> Output:
    """Put a team to the person for review. If it has a fault, you are told, and can propose it again."""
    return Output("The team is valid, and waits for review.", await in_database(_checked_files, design), final=True)


def _checked_files(design: Design) -> dict[str, str]:
    files = design.as_files()
    member_heads(adapt_texts(files))
    return files


def start_builder(request: LaunchRequest) -> Mission:
    workspace, budget = find_files(request).workspace, BUDGET_USD if request.budget_usd is None else request.budget_usd
    return launch(
        Launch(request.goal, request.owner, BUILDER, workspace=workspace, budget_usd=budget, options={OPTION: True})
    )


def is_builder(mission: Mission) -> bool:
    return OPTION in mission.options


def equip_builder(setup: "Setup") -> None:
    if is_builder(setup.mission):
        setup.tools[propose_team.name], setup.closing_tool = propose_team, propose_team.name
        setup.sections.append("\n".join(["## The heads", *map(_described, resolve_heads().values())]))


def _described(head: Head) -> str:
    return f"- {head.name}: {one_line(head.description, 300)} Tools: {', '.join(head.tools)}."


def proposals_of(mission: Mission) -> dict[int, dict[str, str]]:
    """The files of each valid proposal by its step's number, oldest first. A follow-up brings another."""
    steps = StoredStep.objects.filter(run=mission.pk, body__contains=f'"name":"{propose_team.name}"')
    decoded = {number: decode_step(body) for number, body in steps.values_list("number", "body")}
    return {number: step.data for number, step in decoded.items() if isinstance(step, ToolMessage) and step.final}
