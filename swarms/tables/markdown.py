"""The Markdown report: the table, and then each row's evidence."""

import re
from collections.abc import Iterable, Iterator

from swarms.findings.text import as_text
from swarms.findings.values import Evidence, Finding
from swarms.tables import wording
from swarms.tables.query import group_rows
from swarms.tables.selection import Record, Selection

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$]")
_LIST_OR_RULE = re.compile(r"\d+(?=[.)]( |$))|(?=[-+=])")


def markdown(results: Selection) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in _report(results))


def _report(results: Selection) -> Iterator[str]:
    swarm = results.swarm
    names = {field.name: _text(field.name) for field in swarm.fields}
    yield f"# {_text(str(swarm.mission))}\n"
    if swarm.mission.is_demo:
        yield f"**{wording.DEMO_LABEL}**\n"
    if swarm.objective and swarm.objective != swarm.mission.goal:
        yield f"{_text(swarm.objective)}\n"
    _, statuses = group_rows(swarm, results.rows, "status")
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    yield f"Swarm {swarm.number} of mission {swarm.mission_id}: {counts or 'no rows'}.\n"
    yield _table_row(["Row", "Target", "Status", "Read", *names.values()])
    yield _table_row(["---"] * (4 + len(names)))
    for result in results:
        finding = result.finding
        about = [str(result.position + 1), _text(result.target), finding.status, wording.share_read(finding.coverage)]
        yield _table_row([*about, *(_cell(finding, name) for name in names)])
    for result in results:
        yield "\n".join(_details(result, names))


def _details(result: Record, names: dict[str, str]) -> Iterator[str]:
    finding = result.finding
    yield f"\n## {result.position + 1}. {_text(result.target)}\n"
    if finding.status != "success":
        yield f"**{finding.status.capitalize()}.** {_text(finding.error)}\n"
    if finding.summary:
        yield f"{_text(finding.summary)}\n"
    for name, cell in result.cells.items():
        yield f"- {_text(name)} (input): {_text(cell)}"
    for name, label in names.items():
        yield f"- **{label}**: {_cell(finding, name)}"
        if name in finding.evidence:
            yield _quote(finding.evidence[name])
    for disagreement in wording.disagreements_of(finding):
        yield f"- **Parts disagree** on {_text(disagreement)}"
    for lead in finding.leads:
        yield f"- **Lead**: {_text(wording.describe_lead(lead))}"
        yield from map(_quote, lead.evidence)


def _cell(finding: Finding, name: str) -> str:
    check = wording.check_of(finding, name)
    value = _text(as_text(finding.fields.get(name)))
    flags = [check] * (check != "verified") + ["disputed"] * (name in finding.disagreements)
    return f"{value} *({', '.join(flags)})*".strip() if flags else value


def _quote(evidence: Evidence) -> str:
    place = f"verified: {wording.place_of(evidence)}" if evidence.verified else "not found in what was read"
    return f"  - “{_text(evidence.quote)}” ({_text(place)})"


def _table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    """Untrusted text, on one line and with no markup left in it."""
    text = _MARKUP.sub(lambda match: f"\\{match[0]}", " ".join(text.split()))
    return f"{number[0]}\\{text[number.end() :]}" if (number := _LIST_OR_RULE.match(text)) else text
