"""The parent of a federated mission. Once it knows anything from a silo, its words travel only if a person agrees."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.lease import LAST_STEP, REMINDER
from agents.steps import Reply, Step, ToolMessage, UserMessage
from agents.tools.schema import schema_of
from agents.tools.tool import Context, Output, Tool, Wait
from swarms.engine import prompts
from swarms.engine.deploying import Deployment, SubMission, deploy, scratchpad, write_note
from swarms.findings.fields import parse_fields
from swarms.silos.silo import Silo, pick

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

KEPT = (write_note.name, "query_results", "start_rail", "submit_evidence")
TO_A_PEER = ("dispatch_message", "delegate")
WARNING = "This agent may have seen findings from silos. Approve only if none of this gives one silo's data to another."


class SiloDeployment(Struct):
    objective: Annotated[str, Meta(description="What to find out in each silo.")] = ""
    targets_from: Annotated[str, Meta(description='"mission" for every silo.')] = ""
    sub_missions: Annotated[list[SubMission], Meta(description="Instead: each target is a silo's name.")] = []
    fields: Annotated[list[str], Meta(description=schema_of(Deployment)["properties"]["fields"]["description"])] = []


def parent_tools(setup: "Setup", silos: dict[str, Silo]) -> dict[str, Tool[Any]]:
    brief = prompts.mission_brief(setup.mission.goal, setup.mission.fields, len(silos), list(silos)[:3])
    tools = {name: tool for name, tool in setup.tools.items() if name in KEPT}
    tools |= {name: _gated(tool, brief) for name, tool in setup.tools.items() if name in TO_A_PEER}
    if deploy.name in setup.tools:
        on_silos = Tool(
            dataclasses.replace(deploy.spec, parameters=schema_of(SiloDeployment)),
            SiloDeployment,
            partial(_deploy, silos),
            rank=deploy.rank,
            preview=partial(_show_deployment, silos, setup.mission.goal),
            timeout=deploy.timeout,
        )
        tools[deploy.name] = _gated(on_silos, brief)
    return tools


def _gated(tool: Tool[Any], brief: str) -> Tool[Any]:
    """The tool with one more reason to ask. Its own preview shows the words that it would send."""

    def must_ask(context: Context, arguments: Any) -> bool:
        return may_know_findings(context.history, brief) or bool(tool.must_ask and tool.must_ask(context, arguments))

    async def preview(context: Context, arguments: Any) -> str:
        assert tool.preview
        warning = WARNING if may_know_findings(context.history, brief) else ""
        return prompts.join(warning, await tool.preview(context, arguments))

    return dataclasses.replace(tool, must_ask=must_ask, preview=preview)


def may_know_findings(history: Sequence[Step], brief: str) -> bool:
    """Whether the latest reply was written after reading anything but the person's own words.

    It goes by the history alone, which a restart, a retry, a follow-up and a fork all keep. A delegate's task, and
    the digest that opens a follow-up to a map, differ from the brief.
    """
    latest = max(index for index, step in enumerate(history) if isinstance(step, Reply))
    return history[0] != UserMessage(brief) or not all(map(_tells_nothing, history[1:latest]))


def _tells_nothing(step: Step) -> bool:
    if isinstance(step, UserMessage):
        return step.source in ("person", REMINDER, LAST_STEP)
    if isinstance(step, ToolMessage):
        return step.name == write_note.name or (step.name == deploy.name and step.is_error)
    return True


def _as_deployment(silos: dict[str, Silo], context: Context, asked: SiloDeployment) -> Deployment:
    if asked.targets_from.strip().lower() != ("" if asked.sub_missions else "mission"):
        raise Refusal('Give either targets_from="mission" for every silo, or sub_missions that name silos.')
    targets = asked.sub_missions or [SubMission(name) for name in silos]
    pick((each.target for each in targets), silos, context.head)
    parse_fields(asked.fields)
    return Deployment(asked.objective, sub_missions=targets, fields=asked.fields)


async def _deploy(silos: dict[str, Silo], context: Context, asked: SiloDeployment) -> Output | Wait:
    return await deploy.run(context, _as_deployment(silos, context, asked))


async def _show_deployment(silos: dict[str, Silo], goal: str, context: Context, asked: SiloDeployment) -> str:
    """Every word that a silo's agent would be sent and a model may have written. By mail, even the goal can be."""
    deployment = _as_deployment(silos, context, asked)
    recipients: dict[str, list[str]] = {}
    for each in deployment.sub_missions:
        recipients.setdefault(each.objective or deployment.objective, []).append(each.target)
    parts = [
        *((f"Objective for {', '.join(names)}", objective) for objective, names in recipients.items()),
        ("Notes that each inherits", scratchpad(context.history)),
        ("Fields to fill", "\n".join(asked.fields)),
        ("The mission's goal", goal),
    ]
    # Indented, so that the model's words cannot pass for a heading.
    return prompts.join(*(f"{heading}:\n{indent(text, '    ')}" for heading, text in parts if text))
