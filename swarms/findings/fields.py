"""Result columns, as people and models define them: `name:type[:description]`."""

import re
from collections.abc import Iterable
from typing import cast, get_args

from agents.errors import Refusal
from swarms.findings.text import one_line, quoted
from swarms.findings.values import Field, FieldType

MAX_FIELDS = 100
MAX_NAME = 64
MAX_CHOICES = 200
MAX_DESCRIPTION = 1_000

TYPES = "text, number, integer, boolean, date, choice(a,b) or list"
_SYNONYMS = {"": "text", "string": "text", "str": "text", "float": "number", "int": "integer", "bool": "boolean"}
_TYPE = re.compile(r"\s*+(?P<type>\w*+)\s*+(?:\((?P<choices>.*?)\)\s*+)?(?::(?P<description>.*))?", re.DOTALL)


def parse_fields(specs: Iterable[str]) -> tuple[Field, ...]:
    fields: dict[str, Field] = {}
    for field in (parse_field(spec) for spec in specs if spec.strip()):
        if fields.setdefault(field.name.casefold(), field) is not field:
            raise Refusal(f"Two fields are named {quoted(field.name)}. Rename one.")
        if len(fields) > MAX_FIELDS:
            raise Refusal(f"A swarm can have at most {MAX_FIELDS} fields. Remove some.")
    return tuple(fields.values())


def parse_field(spec: str) -> Field:
    name, _, rest = spec.partition(":")
    name = _tidy(name, MAX_NAME, "A field's name")
    if not name:
        raise Refusal(f"The field {quoted(spec)} has no name. Write it as name:type, such as amount:number.")
    match = _TYPE.fullmatch(rest)
    kind = _SYNONYMS.get(match["type"].lower(), match["type"].lower()) if match else ""
    if not match or kind not in get_args(FieldType) or (match["choices"] is not None and kind != "choice"):
        raise Refusal(f"The field {quoted(name)} has the unknown type {quoted(rest)}. Use {TYPES}.")
    choices = _choices(name, match["choices"] or "") if kind == "choice" else ()
    description = _tidy(match["description"] or "", MAX_DESCRIPTION, f"The description of {quoted(name)}")
    return Field(name, cast(FieldType, kind), choices, description)


def _choices(name: str, text: str) -> tuple[str, ...]:
    choices = [_tidy(choice, MAX_NAME, "A choice") for choice in text.split(",") if choice.strip()]
    if not 0 < len(choices) <= MAX_CHOICES or len({choice.casefold() for choice in choices}) < len(choices):
        raise Refusal(f"Give the field {quoted(name)} 1 to {MAX_CHOICES} different choices, as in choice(low,high).")
    return tuple(choices)


def _tidy(text: str, limit: int, what: str) -> str:
    line = one_line(text, limit + 1).strip()
    if len(line) > limit:
        raise Refusal(f"{what} can have at most {limit:,} characters. Shorten {quoted(text)}.")
    return line
