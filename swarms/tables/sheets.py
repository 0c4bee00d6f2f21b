"""A swarm's results laid out flat, as the rows and columns of a spreadsheet."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from swarms.findings.values import Field
from swarms.models import Swarm
from swarms.tables import wording
from swarms.tables.selection import Record, Selection

Cell = str | int | float | bool | date | None

_OUTCOME = ("status", "summary", "error", "share read", "disagreements", "leads")


class Sheet(NamedTuple):
    name: str
    header: list[str]
    rows: Iterable[list[Cell]]


def results_sheet(results: Selection) -> Sheet:
    fields, inputs = results.swarm.fields, results.input_names()
    taken = {"row", "target", "model", *_OUTCOME}
    names = [_unique(field.name, "field", taken) for field in fields]
    header = [
        "row",
        "target",
        *[_unique(name, "input", taken) for name in inputs],
        *[title for name in names for title in (name, _unique(f"{name} check", "Hydra", taken))],
        *_OUTCOME,
        *[_unique(f"{name} {part}", "Hydra", taken) for name in names for part in ("quote", "source")],
    ]
    return _labelled(results.swarm, Sheet("Results", header, (_row(result, fields, inputs) for result in results)))


def leads_sheet(results: Selection) -> Sheet:
    def rows() -> Iterator[list[Cell]]:
        for result in results.with_leads():
            for lead in result.finding.leads:
                best = wording.best_evidence(lead)
                support: list[Cell] = [wording.support_of(best), best.quote if best else "", wording.place_of(best)]
                yield [result.position + 1, result.target, lead.claim, lead.confidence, *support]

    header = ["row", "target", "claim", "confidence", "check", "quote", "source"]
    return _labelled(results.swarm, Sheet("Leads", header, rows()))


def _labelled(swarm: Swarm, sheet: Sheet) -> Sheet:
    if not swarm.mission.is_demo:
        return sheet
    return Sheet(sheet.name, [*sheet.header, "model"], ([*row, wording.DEMO_LABEL] for row in sheet.rows))


def _row(result: Record, fields: tuple[Field, ...], inputs: list[str]) -> list[Cell]:
    finding = result.finding
    row: list[Cell] = [result.position + 1, result.target, *map(result.cells.get, inputs)]
    for field in fields:
        row += _typed(field, finding.fields.get(field.name)), wording.check_of(finding, field.name)
    row += finding.status, finding.summary, finding.error, wording.share_read(finding.coverage)
    row += "\n".join(wording.disagreements_of(finding)), "\n".join(map(wording.describe_lead, finding.leads))
    for field in fields:
        evidence = finding.evidence.get(field.name)
        row += evidence.quote if evidence else "", wording.place_of(evidence)
    return row


def _typed(field: Field, value: Any) -> Cell:
    if value is not None and field.type == "date":
        return date.fromisoformat(value)
    cell: Cell = "; ".join(value) if isinstance(value, list) else value
    return cell


def _unique(name: str, origin: str, taken: set[str]) -> str:
    """The name, marked with where its column came from if another column has it already."""
    title, number = name, 0
    while title.casefold() in taken:
        number += 1
        title = f"{name} ({origin})" if number == 1 else f"{name} ({origin} {number})"
    taken.add(title.casefold())
    return title
