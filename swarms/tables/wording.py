"""How the parts of a finding are put into words, alike on pages, in exports and for models."""

from typing import Literal

from swarms.findings.text import as_text
from swarms.findings.values import Evidence, Finding, Lead

DEMO_LABEL = "Demo, no LLM"

Check = Literal["verified", "unsupported", "not found", "not checked"]


def check_of(finding: Finding, name: str) -> Check:
    """How far a cell can be trusted."""
    if finding.fields.get(name) is None:
        return "not found" if finding.read_in_full else "not checked"
    return support_of(finding.evidence.get(name))


def support_of(evidence: Evidence | None) -> Check:
    return "verified" if evidence and evidence.verified else "unsupported"


def best_evidence(lead: Lead) -> Evidence | None:
    return max(lead.evidence, key=lambda evidence: evidence.verified, default=None)


def place_of(evidence: Evidence | None) -> str:
    if not evidence:
        return ""
    parts = (evidence.source, evidence.page and f"page {evidence.page}", evidence.line and f"line {evidence.line}")
    return ", ".join([part for part in parts if part])


def share_read(coverage: float | None) -> str:
    """A percentage that is 100 only if everything was read, and 0 only if nothing was."""
    if coverage is None:
        return ""
    return f"{min(99, max(1, round(coverage * 100))) if 0 < coverage < 1 else round(coverage * 100)}%"


def disagreements_of(finding: Finding) -> list[str]:
    return [
        f"{name}: "
        + " vs ".join(f"{as_text(side.value)} ({place_of(side.evidence) or 'unsupported'})" for side in sides)
        for name, sides in sorted(finding.disagreements.items())
    ]


def describe_lead(lead: Lead) -> str:
    return f"{lead.claim} ({lead.confidence:.2f}, {support_of(best_evidence(lead))})"
