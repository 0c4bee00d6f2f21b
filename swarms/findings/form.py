"""The form that a micro-agent fills in: its schema on the way out, and its checking on the way in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from agents.errors import Refusal
from swarms.findings.cells import READERS, read_cell
from swarms.findings.text import clip, quoted
from swarms.findings.values import Field

MAX_SUMMARY = 4_000
MAX_LEADS = 50
MAX_CLAIM = 1_000
MAX_QUOTES = 5  # per lead
MAX_QUOTE = 2_000

_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}
_LEAD = {
    "type": "object",
    "properties": {
        "claim": _STRING,
        "confidence": {"type": "number", "description": "0 to 1"},
        "evidence": _STRINGS | {"description": "Exact quotes"},
    },
    "required": ["claim", "confidence"],
}
_PORTABLE_KEY = re.compile(r"[A-Za-z0-9_.-]+")  # Anthropic refuses other property names


class Form:
    def __init__(self, fields: Sequence[Field]) -> None:
        self.by_key = dict(zip(_keys(fields), fields, strict=True))
        self.by_spelling = {key.casefold(): field for key, field in self.by_key.items()}
        self.by_spelling |= {field.name.casefold(): field for field in fields}
        self.blank = dict.fromkeys(field.name for field in fields)

    def schema(self) -> dict[str, Any]:
        properties: dict[str, Any] = {"summary": _STRING}
        if self.by_key:  # Gemini refuses an object with no properties
            properties["fields"] = {
                "type": "object",
                "description": "Leave out what you did not find. Never guess.",
                "properties": {key: _field_schema(key, field) for key, field in self.by_key.items()},
            }
            properties["quotes"] = {
                "type": "object",
                "description": "For each filled field, the source's exact words that support it.",
                "properties": dict.fromkeys(self.by_key, _STRING),
            }
        properties["leads"] = {"type": "array", "description": "Notable findings, if any", "items": _LEAD}
        return {"type": "object", "properties": properties, "required": ["summary"]}

    def check(self, arguments: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """The valid part of a report, and what is wrong with the rest."""
        problems: list[str] = []
        summary = arguments.get("summary")
        if not isinstance(summary, str) or not summary.strip():
            problems.append("summary must say in a sentence or two what you found")
            summary = ""
        quotes = self._quotes(arguments.get("quotes"))
        report = {
            "summary": clip(summary.strip(), MAX_SUMMARY),
            "fields": self._fields(arguments, quotes, problems) if self.blank else {},
            "quotes": quotes,
            "leads": _leads(arguments.get("leads") or [], problems),
        }
        return report, problems

    def _fields(self, arguments: dict[str, Any], quotes: dict[str, list[str]], problems: list[str]) -> dict[str, Any]:
        given = arguments.get("fields") or {}
        if not isinstance(given, dict):
            problems.append("fields must be an object of names and values")
            given = {}
        # Small models put fields beside the summary.
        strays = {key: arguments[key] for key in arguments if key not in ("summary", "fields", "quotes", "leads")}
        values: dict[str, Any] = {}
        unknown = []
        for key, value in (strays | given).items():
            if field := self.by_spelling.get(key.casefold()):
                try:
                    values[field.name] = read_cell(field, value)
                except Refusal as refusal:
                    values[field.name] = None
                    problems.append(f"fields.{field.name} {refusal}")
            elif value is not None:
                unknown.append(key)
        # A value that was misplaced or forgotten must not pass for "not found".
        names = ", ".join(self.by_key)
        problems += (
            f"there is no field {quoted(key)}: fields has {names}" for key in unknown if key in given or not values
        )
        problems += (
            f"fields.{name} has a quote but no value: give one, or null" for name in quotes if name not in values
        )
        return self.blank | values

    def _quotes(self, given: Any) -> dict[str, list[str]]:
        """A quote that is missing or malformed leaves its cell unsupported, and is no reason to refuse a report."""
        if not isinstance(given, dict):
            return {}
        named = ((self.by_spelling.get(key.casefold()), _quotes(value)) for key, value in given.items())
        return {field.name: quotes for field, quotes in named if field and quotes}


def _keys(fields: Sequence[Field]) -> list[str]:
    taken = {field.name.casefold() for field in fields}
    keys = []
    for field in fields:
        key = field.name
        if not _PORTABLE_KEY.fullmatch(key):
            key = stem = "_".join(_PORTABLE_KEY.findall(key))[:60] or "field"
            number = 1
            while key.casefold() in taken:
                number += 1
                key = f"{stem}_{number}"
            taken.add(key.casefold())
        keys.append(key)
    return keys


def _field_schema(key: str, field: Field) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": field.type if field.type in ("number", "integer", "boolean") else "string"}
    if field.type == "list":
        schema |= _STRINGS
    if field.choices:
        schema["enum"] = list(field.choices)
    notes = (field.name if key != field.name else "", field.description, "YYYY-MM-DD" if field.type == "date" else "")
    if description := "; ".join(filter(None, notes)):
        schema["description"] = description
    return schema


def _leads(given: Any, problems: list[str]) -> list[dict[str, Any]]:
    given = given if isinstance(given, list) else [given]
    if len(given) > MAX_LEADS:
        problems.append(f"leads must have at most {MAX_LEADS} items: keep the strongest")
    leads = []
    for index, lead in enumerate(given[:MAX_LEADS]):
        parts = lead if isinstance(lead, dict) else {}
        claim, confidence = parts.get("claim"), _confidence(parts.get("confidence"))
        if confidence is None:
            problems.append(f"leads[{index}].confidence must be a number from 0 to 1, such as 0.8")
        if not isinstance(claim, str) or not claim.strip():
            problems.append(f"leads[{index}].claim must be a sentence")
        elif confidence is not None:
            quotes = _quotes(parts.get("evidence"))
            leads.append({"claim": clip(claim.strip(), MAX_CLAIM), "confidence": confidence, "evidence": quotes})
    return leads


def _confidence(value: Any) -> float | None:
    with suppress(Refusal):
        if 0 <= (number := READERS["number"](value)) <= 1:
            return float(number)
    return None


def _quotes(given: Any) -> list[str]:
    items = given[:MAX_QUOTES] if isinstance(given, list) else [given]
    texts = (item.get("quote") if isinstance(item, dict) else item for item in items)
    return [clip(text.strip(), MAX_QUOTE) for text in texts if isinstance(text, str) and text.strip()]
