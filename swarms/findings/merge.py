"""Joining the findings for the parts of a split target. The order of the parts makes no difference."""

from collections.abc import Iterable, Sequence
from math import fsum, inf
from typing import Any

import msgspec

from swarms.findings.form import MAX_SUMMARY
from swarms.findings.report import MAX_ERROR
from swarms.findings.text import as_text, clip
from swarms.findings.values import Dissent, Evidence, Finding, Lead, Status


def merge(parts: Sequence[tuple[Finding, int]]) -> Finding:
    if len(parts) == 1:
        return parts[0][0]
    findings = sorted((finding for finding, _ in parts), key=_reading_order)
    coverage = _coverage(parts)
    status = _status({finding.status for finding in findings})
    fields, evidence, disagreements = {}, {}, {}
    for name in dict.fromkeys(name for finding in findings for name in finding.fields):
        given = [Dissent(f.fields[name], f.evidence.get(name)) for f in findings if f.fields.get(name) is not None]
        answers = _answers(given, read_in_full=status == "success" and coverage in (None, 1))
        fields[name] = answers[0].value if answers else None
        if answers and answers[0].evidence:
            evidence[name] = answers[0].evidence
        if len(answers) > 1:
            disagreements[name] = tuple(answers)
    flawed = sorted((f for f in findings if f.status != "success"), key=lambda finding: finding.status != "failed")
    errors = " ".join(dict.fromkeys(finding.error for finding in flawed if finding.error))
    return Finding(
        status,
        clip(" ".join(dict.fromkeys(finding.summary for finding in findings if finding.summary)), MAX_SUMMARY),
        fields,
        evidence,
        _leads(lead for finding in findings for lead in finding.leads),
        clip(f"{len(flawed)} of {len(findings)} parts fell short. {errors}".strip(), MAX_ERROR) if flawed else "",
        flawed[0].cause if flawed else "",
        coverage,
        tuple(sorted({page for finding in findings for page in finding.blank_pages})),
        disagreements,
    )


def _reading_order(finding: Finding) -> tuple[float, bytes]:
    """Parts with evidence come first, as it stands in the document."""
    evidence = [*finding.evidence.values(), *(item for lead in finding.leads for item in lead.evidence)]
    return min((item.line for item in evidence if item.line), default=inf), msgspec.json.encode(finding)


def _status(statuses: set[Status]) -> Status:
    if len(statuses) == 1:
        return next(iter(statuses))
    return "incomplete" if statuses & {"success", "incomplete"} else "failed"


def _coverage(parts: Sequence[tuple[Finding, int]]) -> float | None:
    if all(finding.coverage is None for finding, _ in parts):
        return None
    # What a part read counts only if it lived to report on it.
    read = fsum((f.coverage or 0) * max(weight, 1) for f, weight in parts if f.summary or f.fields)
    return read / sum(max(weight, 1) for _, weight in parts)


def _answers(given: list[Dissent], read_in_full: bool) -> list[Dissent]:
    """The different values given for a field, the best supported first."""
    if given and isinstance(given[0].value, list):
        items: dict[str, str] = {}
        for item in (item for answer in given for item in answer.value):
            items.setdefault(_identity(item), item)
        # A list is verified only if each of its items came with a verified quote.
        vouched = {_identity(item) for answer in given if _is_verified(answer.evidence) for item in answer.value}
        doubtful = [answer for answer in given if not vouched.issuperset(map(_identity, answer.value))]
        return [Dissent(list(items.values()), max(doubtful or given, key=_support).evidence)]
    if not read_in_full or any(answer.value is True for answer in given):
        # A "no" without a quote says only "not in my part".
        given = [answer for answer in given if answer.value is not False or _is_verified(answer.evidence)]
    alike: dict[str, list[Dissent]] = {}
    for answer in given:
        alike.setdefault(_identity(answer.value), []).append(answer)
    ranked = sorted(
        ((max(group, key=_support), len(group)) for group in alike.values()),
        key=lambda pair: (not _is_verified(pair[0].evidence), pair[0].value is not True, -pair[1]),
    )
    return [answer for answer, _ in ranked]


def _leads(leads: Iterable[Lead]) -> tuple[Lead, ...]:
    best: dict[str, Lead] = {}
    for lead in sorted(leads, key=lambda lead: (not any(map(_is_verified, lead.evidence)), -lead.confidence)):
        best.setdefault(_identity(lead.claim), lead)
    return tuple(sorted(best.values(), key=lambda lead: -lead.confidence))


def _identity(value: Any) -> str:
    return " ".join(as_text(value).casefold().split())


def _support(answer: Dissent) -> tuple[bool, bool]:
    return _is_verified(answer.evidence), answer.evidence is not None


def _is_verified(evidence: Evidence | None) -> bool:
    return evidence is not None and evidence.verified
