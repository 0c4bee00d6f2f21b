"""The tools of a step that one agent does: the call that ends it, and a view of earlier steps' rows."""

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from agents.documents.pool import SEARCHERS
from agents.errors import Refusal
from agents.llm.request import ToolSpec
from agents.steps import Step as RunStep
from agents.steps import ToolMessage, Value
from agents.tools.schema import schema_of
from agents.tools.tool import Context, Output, Tool, Wait
from swarms.findings.form import Form
from swarms.tables.tool import Arguments, query_results
from swarms.teams.briefing import FINISH, team_section
from swarms.teams.graph import Step, Team, ancestry
from swarms.teams.models import is_team

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

MAX_OUTPUT = 16_000  # characters, apart from rows and the team's result
MAX_RESULT = 200_000
MAX_ROWS = 1000

OUTCOMES = "partial: some of it could not be done. failed: the step cannot be passed. Say why in the summary."


class Row(Value, frozen=True):
    target: Annotated[str, Meta(min_length=1, max_length=2000, description="A path, URL, name or question.")]
    note: Annotated[str, Meta(max_length=2000, description="What its agent should know.")] = ""


class Handoff(Struct, omit_defaults=True):
    summary: Annotated[str, Meta(description="What you found or did, with all that later steps need.")]
    outcome: Annotated[Literal["done", "partial", "failed"], Meta(description=OUTCOMES)] = "done"
    fields: dict[str, Any] = {}
    rows: (
        Annotated[list[Row], Meta(max_length=MAX_ROWS, description="A later step gives each row an agent of its own.")]
        | None
    ) = None
    result: Any = None


@dataclass(frozen=True)
class Closing:
    step: Step
    gives_rows: bool
    contract: str

    def tool(self) -> Tool[Handoff]:
        spec = ToolSpec(FINISH, "End your step, and hand its output on.", self._schema())
        return Tool(spec, Handoff, self._finish, must_ask=self._needs_sign_off, preview=self._preview)

    def _schema(self) -> dict[str, Any]:
        known = schema_of(Handoff)["properties"]
        asked = {"summary": known["summary"]}
        if self.step.fields:
            asked["fields"] = Form(self.step.fields).schema()["properties"]["fields"]
        if self.gives_rows:
            asked["rows"] = known["rows"]
        if self.contract:
            asked["result"] = _embedded(self.contract)
        return {"type": "object", "properties": asked | {"outcome": known["outcome"]}, "required": list(asked)}

    def _needs_sign_off(self, context: Context, given: Handoff) -> bool:
        return self.step.task.sign_off and given.outcome != "failed"

    async def _preview(self, context: Context, given: Handoff) -> str:
        output = msgspec.json.format(msgspec.json.encode(await self._checked(given))).decode()
        return f"Sign off {self.step.name}\n\nTo pass: {self.step.task.validation}\n\n{output}"

    async def _finish(self, context: Context, given: Handoff) -> Output:
        return Output("Handed on.", data=msgspec.to_builtins(await self._checked(given)), final=True)

    async def _checked(self, given: Handoff) -> Handoff:
        if given.outcome == "failed":
            return Handoff(given.summary[:MAX_OUTPUT], "failed")
        report, faults = Form(self.step.fields).check({"summary": given.summary, "fields": given.fields})
        checked = Handoff(given.summary.strip(), given.outcome, report["fields"])
        if len(msgspec.json.encode(checked).decode()) > MAX_OUTPUT:
            faults.append(f"summary and fields may have {MAX_OUTPUT:,} characters in all")
        if self.gives_rows:
            checked.rows = given.rows
            faults += ["rows must list the targets for a later step, or be []"] if given.rows is None else []
        if self.contract:
            checked.result = given.result
            faults += await self._breaches(given.result)
        if faults:
            raise Refusal("\n- ".join([f"Not accepted. Mend this, and call {FINISH} again:", *faults]))
        return checked

    async def _breaches(self, result: Any) -> list[str]:
        from swarms.teams.contract import SECONDS, faults_in

        if len(msgspec.json.encode(result)) > MAX_RESULT:
            return [f"result may have at most {MAX_RESULT:,} bytes"]
        return await SEARCHERS.run(SECONDS, faults_in, self.contract, result)


def _embedded(contract: str) -> dict[str, Any]:
    """References would point astray inside another schema, so a contract that has any is shown as text."""
    schema = json.loads(contract)
    if '"$ref"' in contract:
        return {"type": schema.get("type", "object"), "description": f"It must meet this JSON Schema: {contract}"}
    return {key: value for key, value in schema.items() if not key.startswith("$")}


def equip_step(setup: "Setup") -> None:
    if not (is_team(setup.mission) and setup.run and (record := getattr(setup.run, "team_step", None))):
        return
    team: Team = setup.mission.lineup.team
    step = team.step(record.number)
    setup.tools[FINISH] = Closing(step, team.gives_rows(step), team.contract if step == team.last else "").tool()
    setup.closing_tool = FINISH
    setup.sections.append(team_section(team, step))
    earlier = setup.mission.team_steps.filter(number__in=ancestry(team.steps)[step.number], swarm__isnull=False)
    if numbers := sorted(earlier.values_list("swarm__number", flat=True)):
        setup.tools[query_results.name] = _querying(setup.mission.pk, numbers)


def _querying(root_id: str, handed: list[int]) -> Tool[Arguments]:
    """`query_results`, which also reaches the swarms of the steps that this one depends on."""

    async def run(context: Context, arguments: Arguments) -> Output | Wait:
        has_own = any(isinstance(step, ToolMessage) and step.name == "deploy_micro_agents" for step in context.history)
        number = arguments.swarm or (None if has_own else handed[-1])
        reader = replace(context, run_id=root_id) if number in handed else context
        return await query_results.run(reader, replace(arguments, swarm=number))

    return dataclasses.replace(query_results, run=run)


def last_handoff(history: Sequence[RunStep]) -> Handoff:
    return msgspec.convert(next(s.data for s in reversed(history) if isinstance(s, ToolMessage) and s.final), Handoff)
