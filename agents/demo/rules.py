"""What the demo can find in a text. Every value comes from a match, and its sentence is the quote."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

LONGEST_SENTENCE = 600
DATE = r"\d{1,2} [A-Z][a-z]+ \d{4}|[A-Z][a-z]+ \d{1,2}, \d{4}|\d{4}-\d\d-\d\d"
PAYMENTS_A_YEAR = {"month": 12, "quarter": 4, "year": 1}


def _date(match: re.Match[str]) -> str | None:
    for form in ("%d %B %Y", "%B %d, %Y", "%Y-%m-%d"):
        with suppress(ValueError):
            return datetime.strptime(match[1], form).date().isoformat()
    return None


# By field: its JSON type, a pattern, and the value of a match.
FIELDS: dict[str, tuple[str, str, Callable[[re.Match[str]], Any]]] = {
    "supplier": ("string", r'and ([A-Z][^()]{2,60}) \(the "Supplier"\)', lambda match: match[1]),
    "annual_fee": (
        "number",
        r"\$(\d[\d,]{0,14}) (?:a|per|each) (month|quarter|year)",
        lambda match: int(match[1].replace(",", "")) * PAYMENTS_A_YEAR[match[2]],
    ),
    "ends_on": ("string", rf"(?:ends on|expires on|until) ({DATE})", _date),
    "auto_renews": ("boolean", r"(not renew)|renews automatically|automatically renews", lambda match: not match[1]),
    "notice_days": ("integer", r"\b(\d{1,4}) days' (?:written )?notice", lambda match: int(match[1])),
    "liability": (
        "string",
        r"(?:Customer's|party's) (?:total )?liability.*?(?:(unlimited)|limited to|not exceed|capped at)",
        lambda match: "uncapped" if match[1] else "capped",
    ),
    "governing_law": (
        "string",
        r"laws? of (?:the State of )?([A-Z]\w+(?: (?:and )?[A-Z]\w+)*)",
        lambda match: match[1],
    ),
}
LEADS = (
    (r"Customer's (?:total )?liability.*unlimited", "Our liability has no cap.", 0.95),
    (r"Supplier may (?:use|sell|share).*Customer's data", "The supplier may use our data for its own ends.", 0.9),
    (r"\b(\d{3}) days' (?:written )?notice", "Leaving takes {} days' notice, which is easy to miss.", 0.85),
    (r"termination fee of ([^.]+)", "Leaving early costs {}.", 0.8),
    (r"Supplier may (?:raise|increase).*at any time", "The supplier can raise its prices at will.", 0.75),
    (r"exclusively from the Supplier", "We may not buy this from anyone else.", 0.65),
    (r"rises? by (\d+)%", "The fee rises by {}% a year.", 0.5),
)


def report_on(text: str, fields: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The arguments of `report` for a text. `fields` has the JSON Schema of each field that is wanted."""
    sentences = [each.strip() for each in re.split(r"\n|(?<=[a-z)][.])\s+(?=[A-Z])", text) if each.strip()]
    sentences = [sentence for sentence in sentences if len(sentence) <= LONGEST_SENTENCE]
    values, quotes, no_rule = {}, {}, []
    for name, schema in fields.items():
        if name not in FIELDS or FIELDS[name][0] != schema.get("type"):
            no_rule.append(name)
        elif match := _first(FIELDS[name][1], sentences):
            value = FIELDS[name][2](match)
            if value is not None and value in schema.get("enum", [value]):
                values[name], quotes[name] = value, match.string
    leads = [
        {"claim": claim.format(*match.groups()), "confidence": confidence, "evidence": [match.string]}
        for pattern, claim, confidence in LEADS
        if (match := _first(pattern, sentences))
    ]
    title = sentences[0].lstrip("# ").rstrip(".")[:80] if sentences else "No text"
    summary = f"{title}: {len(text.split()):,} words, {len(leads) or 'none'} of the {len(LEADS)} risk rules matched."
    if no_rule:
        summary += f" The demo has no rule for {', '.join(no_rule)}."
    return {"summary": summary, "fields": values, "quotes": quotes, "leads": leads}


def _first(pattern: str, sentences: Iterable[str]) -> re.Match[str] | None:
    return next(filter(None, map(re.compile(pattern).search, sentences)), None)
