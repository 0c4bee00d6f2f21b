"""How a micro-agent ends: the `report` tool, and the finding that code draws from its history."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from agents.errors import Refusal
from agents.llm.request import ToolSpec
from agents.steps import Reply, Step, ToolMessage
from agents.tools.schema import decode_arguments
from agents.tools.tool import Context, Output, Tool
from swarms.findings.coverage import Reading, reading_of
from swarms.findings.evidence import Sources
from swarms.findings.form import Form
from swarms.findings.text import clip
from swarms.findings.values import BLANK_PAGES, Field, Finding, Lead, Status

REPORT = "report"
MAX_ERROR = 2_000
MAX_CAUSE = 100
MAX_PROBLEMS = 10_000  # characters


def report_tool(fields: Sequence[Field]) -> Tool[dict[str, Any]]:
    form = Form(fields)

    async def run(context: Context, arguments: dict[str, Any]) -> Output:
        report, problems = form.check(arguments)
        if problems:
            listed = clip("\n- ".join(problems), MAX_PROBLEMS)
            raise Refusal(f"The report was not accepted. Mend this and send all of it again:\n- {listed}")
        return Output("Reported.", data=report, final=True)

    description = "Give your result for the target. This ends your work."
    return Tool(ToolSpec(REPORT, description, form.schema()), dict, run)


def conclude(
    history: Sequence[Step],
    *,
    fields: Sequence[Field] = (),
    source: str = "",
    span: tuple[int, int] | None = None,
    stopped: str = "",
    cause: str = "",
) -> Finding:
    """The finding of a micro-agent that has ended. `stopped` and `cause` say why, if it made no valid report."""
    for step in reversed(history):
        if isinstance(step, ToolMessage) and step.final and step.name == REPORT:
            return _qualified(_finding(step.data, history), reading_of(history, source, span))
    finding = Finding("failed")
    status: Status = "incomplete" if cause.startswith("lease") else "failed"
    if status == "incomplete" and (refused := _last_attempt(history, Form(fields))):
        history, report, problems = refused
        finding = _finding(report, history)
        if problems:
            stopped, cause = f"Left out of the report: {'; '.join(problems)}.", "invalid report"
    finding = _flawed(finding, status, cause or "no report", stopped or "It made no report.")
    return _qualified(finding, reading_of(history, source, span))


def _last_attempt(history: Sequence[Step], form: Form) -> tuple[Sequence[Step], dict[str, Any], list[str]] | None:
    """What the agent had seen when it last tried to report, the valid part of that report, and its problems."""
    for index, step in reversed(list(enumerate(history))):
        for call in reversed(step.calls) if isinstance(step, Reply) and not step.truncated else ():
            if call.name == REPORT:
                with suppress(Refusal):
                    return history[:index], *form.check(decode_arguments(call.arguments, form.schema()))
    return None


def _finding(report: dict[str, Any], history: Sequence[Step]) -> Finding:
    sources, fields = Sources(history), report["fields"]
    evidence = {
        name: max(map(sources.check, quotes), key=lambda evidence: evidence.verified)
        for name, quotes in report["quotes"].items()
        if fields[name] is not None
    }
    leads = tuple(
        Lead(lead["claim"], lead["confidence"], tuple(map(sources.check, lead["evidence"]))) for lead in report["leads"]
    )
    return Finding("success", report["summary"], fields, evidence, leads)


def _qualified(finding: Finding, reading: Reading) -> Finding:
    """The finding, marked with how much of its target lies behind it."""
    finding = replace(finding, coverage=reading.coverage, blank_pages=reading.blank_pages)
    if finding.status == "failed":
        return finding
    if reading.error:
        return _flawed(finding, "failed", "unreadable", f"The target could not be read: {reading.error}")
    if reading.blank_pages and finding.status == "success":
        pages = ", ".join(map(str, reading.blank_pages))
        return _flawed(finding, "incomplete", BLANK_PAGES, f"Pages without text: {pages}.")
    return finding


def _flawed(finding: Finding, status: Status, cause: str, error: str) -> Finding:
    return replace(finding, status=status, cause=clip(cause, MAX_CAUSE), error=clip(error, MAX_ERROR))
