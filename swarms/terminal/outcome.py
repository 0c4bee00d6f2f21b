"""A mission's result and a launch's preview, as a person reads them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import ceil

from agents.steps import Reply
from swarms.findings.text import as_text, one_line
from swarms.findings.values import Finding
from swarms.inputs.preview import Preview
from swarms.inputs.targets import Skipped, TargetList
from swarms.missions.control import RETRYABLE, retryable_besides_rows
from swarms.missions.progress import project_rest
from swarms.models import Mission, Result, Swarm
from swarms.tables.wording import check_of, share_read
from swarms.terminal.console import command_line, counted, harmless, show
from swarms.terminal.progress import cost
from swarms.web.templatetags.hydra import duration, money, tokens

SHOWN = 20


def show_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(harmless(heading), overflow="fold")
    for row in rows:
        table.add_row(*(one_line(harmless(cell), 200) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def show_result(mission: Mission) -> None:
    swarm = mission.swarms.last()
    if swarm and (mission.mode == "map" or swarm.on_trial):
        show_rows(swarm)
    if mission.answer:
        show(mission.answer)


def show_rows(swarm: Swarm) -> None:
    results = list(swarm.results.exclude(status__in=Result.OPEN)[: SHOWN + 1])
    names = [field.name for field in swarm.fields]
    rows = []
    for result in results[:SHOWN]:
        finding = result.finding
        status = result.status + f" ({share_read(finding.coverage)} read)" * (finding.coverage not in (None, 1))
        cells = [cell_text(finding, name) for name in names]
        rows.append([result.target, status, *cells, result.error or result.summary])
    if rows:
        show_table(["target", "status", *names, "summary"], rows)
        if len(results) > SHOWN:
            export = command_line(f"export {swarm.mission_id} --out results.xlsx")
            show(f"{len(rows)} of {swarm.size:,} rows. For them all: {export}")
        show("")


def cell_text(finding: Finding, name: str) -> str:
    value, check = as_text(finding.fields.get(name)), check_of(finding, name)
    doubts = ["unsupported"] * (check == "unsupported") + ["disputed"] * (name in finding.disagreements)
    return value + f" ({', '.join(doubts)})" * bool(doubts) if value else check


def notices(mission: Mission) -> list[str]:
    """What providers refused. Every agent of a swarm is told the same, so one speaks for the rest."""
    agents = (mission.runs.filter(result__swarm=swarm, step__gt=0)[:1] for swarm in mission.swarms.all())
    steps = (step for run in chain(mission.runs.filter(pk=mission.pk), *agents) for step in run.history())
    return list(dict.fromkeys(notice for step in steps if isinstance(step, Reply) for notice in step.notices))


def closing_lines(mission: Mission) -> Iterator[str]:
    """How it ended, and what to type next."""
    label = " (Demo, no LLM)" * mission.is_demo
    yield f"Mission {mission.pk} {mission.status}{label} · {counted(mission.calls, 'call')} · {cost(mission)}"
    if mission.error:
        yield mission.error
    yield from (f"Note: {notice}" for notice in notices(mission))
    rows = Result.objects.filter(swarm__mission=mission)
    if partly := rows.filter(status="success", coverage__lt=1).count():
        yield f"Warning: in {counted(partly, 'row')}, the agent reported without reading all of its target."
    for swarm in mission.swarms.filter(on_trial=True) if mission.paused_for == Mission.Pause.TRIAL else ():
        if rest := project_rest(swarm):
            price = f"{tokens(rest.tokens)} tokens" if rest.cost_usd is None else money(rest.cost_usd)
            yield f"Projected for the other {rest.targets:,}: {price} and {duration(rest.seconds)}."
    if mission.status == Mission.Status.PAUSED:
        more = f" --budget {ceil(2 * mission.budget.limit_usd)}" if mission.paused_for == Mission.Pause.BUDGET else ""
        yield f"Carry on with: {command_line(f'resume {mission.pk}{more}')}"
        if mission.paused_for == Mission.Pause.PROVIDER:
            yield "A mission keeps its model. To use another, launch it again with --model."
    elif mission.status == Mission.Status.PARTIAL and (
        rows.filter(RETRYABLE).exists() or retryable_besides_rows(mission)
    ):
        yield f"Run what fell short again with: {command_line(f'retry {mission.pk}')}"


def reading_lines(found: TargetList, most: int) -> Iterator[str]:
    """How the input was read, so that a misreading shows at once."""
    picked = found.picked
    where = [f"column “{picked.column}”"] * bool(picked.column) + [f"sheet “{picked.sheet}”"] * bool(picked.sheet)
    if found.targets:
        yield counted(len(found.targets), "target") + f" from {' of '.join(where)}" * bool(where)
    yield from listed("Skipped", found.skipped, most)


def listed(label: str, entries: Sequence[Skipped], most: int) -> Iterator[str]:
    yield from (f"{label}: {one_line(entry.what, 200)} ({entry.why})" for entry in entries[:most])
    if len(entries) > most:
        yield f"{label}: {len(entries) - most:,} more"


def preview_lines(shown: Preview) -> Iterator[str]:
    targets = shown.found.targets
    yield from reading_lines(shown.found, SHOWN)
    yield from (f"  {one_line(target.name, 200)}" for target in targets[:SHOWN])
    if len(targets) > SHOWN:
        yield f"  and {len(targets) - SHOWN:,} more"
    if shown.found.duplicates:
        yield f"{counted(shown.found.duplicates, 'duplicate')}, each with a row of its own"
    yield from listed("Unreadable", shown.unreadable, SHOWN)
    yield from (f"Warning: {warning}" for warning in shown.warnings)
    if guess := shown.estimate:
        price = "free" if guess.free else "price unknown" if guess.cost_usd is None else money(guess.cost_usd)
        yield f"Rough estimate on {guess.model}: {tokens(guess.tokens)} tokens, {price}"
    elif not shown.problem:
        yield "No targets are listed: the head decides what to work on."
