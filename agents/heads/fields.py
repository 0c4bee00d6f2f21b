"""What a layer can set on a head. Files, the admin's form and the export all follow this one table."""

import json
import re
from dataclasses import dataclass
from difflib import get_close_matches
from operator import attrgetter
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta

from agents.errors import Refusal
from agents.heads.head import Head, Level, Policy

Changes = dict[str, Any]  # a field's name -> its value

NAME = re.compile(r"[A-Za-z0-9][\w-]{0,99}", re.ASCII)
NAME_RULE = "A head's name has up to 100 letters, digits, - and _, and starts with a letter or digit."
MAX_PROMPT = 200_000
STORABLE = r"\A[^\x00\ud800-\udfff]*\Z"  # PostgreSQL takes neither a NUL nor half a surrogate pair

Names = Annotated[tuple[Annotated[str, Meta(pattern=r"\A[\w.:@/-]{1,200}\Z")], ...], Meta(max_length=1000)]
ModelName = Annotated[str, Meta(pattern=r"\A([\w-]+/[!-~]{1,200})?\Z")]


@dataclass(frozen=True, slots=True)
class HeadField:
    name: str  # its attribute on Head; "authority.mutate" for a level
    label: str
    type: Any
    expected: str
    help: str = ""

    @property
    def key(self) -> str:
        """As files spell it."""
        return re.sub(r"_(\w)", lambda match: match[1].upper(), self.name)

    def of(self, head: Head) -> Any:
        return attrgetter(self.name)(head)

    def check(self, value: object) -> Any:
        try:
            checked = msgspec.convert(value, self.type)
        except (msgspec.ValidationError, UnicodeError):
            raise Refusal(f"Write {self.expected}, not {shown(value)}.") from None
        return tuple(dict.fromkeys(checked)) if isinstance(checked, tuple) else checked


def _text(name: str, label: str, most: int, help: str = "") -> HeadField:
    kind = Annotated[str, Meta(max_length=most, pattern=STORABLE)]
    return HeadField(name, label, kind, f"plain text of at most {most:,} characters", help)


def _count(name: str, label: str, least: int, most: int, help: str = "") -> HeadField:
    kind = Annotated[int, Meta(ge=least, le=most)]
    return HeadField(name, label, kind, f"a whole number from {least:,} to {most:,}", help)


def _model(name: str, label: str, help: str) -> HeadField:
    return HeadField(name, label, ModelName, 'provider/model, such as "openai/gpt-4o-mini"', help)


def _names(name: str, label: str, example: str, help: str = "") -> HeadField:
    return HeadField(name, label, Names, f'a list of names, such as ["{example}"]', help)


def _switch(name: str, label: str, help: str) -> HeadField:
    return HeadField(name, label, bool, "true or false", help)


_LEVEL_HELP = ("Looking at things.", "Suggesting a change.", "Changing things.", "Changes that cannot be undone.")
_POLICIES = '"automatic", "ask" or "prohibited"'

FIELDS = {
    field.name: field
    for field in (
        _text("description", "Description", 1000, "One line, for choosing between heads."),
        _text("prompt", "Prompt", MAX_PROMPT, "Its micro-agents get it too. Hydra adds how to spawn and report."),
        _text("dir", "Folder", 4096),
        _model("model", "Model", "As provider/model. Empty means the default model."),
        _model("micro_model", "Micro-agents' model", "Empty means the head's own model."),
        HeadField(
            "temperature",
            "Temperature",
            Annotated[float, Meta(ge=0, le=2)] | None,
            "a number from 0 to 2",
            "Empty leaves it to the provider.",
        ),
        _names("tools", "Tools", "read", "Micro-agents never get a tool that spawns, messages or changes things."),
        *(
            HeadField(f"authority.{level}", level.capitalize(), Policy, _POLICIES, help)
            for level, help in zip(get_args(Level), _LEVEL_HELP, strict=True)
        ),
        _names("peers", "Peers", "reviewer", "The heads that it may message or delegate to."),
        _names("data_sources", "Data sources", "sales", "Those that sql may query. Add them under Data sources."),
        _count("max_steps", "Steps", 30, 1000, "The most model calls that the head makes for one goal."),
        _count("max_output_tokens", "Tokens per reply", 16, 200_000),
        _count("micro_steps", "Micro-agent steps", 1, 50, "The last step asks for the report."),
        _count("micro_tokens", "Micro-agent tokens", 100, 10_000_000),
        _count("micro_seconds", "Micro-agent seconds", 1, 86_400),
        _switch("hierarchical", "Hierarchical swarms", "Coordinators may stand between it and its micro-agents."),
        _switch("adaptive_leases", "Adaptive leases", "A micro-agent gets 2 to 8 steps, by its target's size."),
        _switch("keeps_notes", "Keeps notes", "It keeps notes across missions, apart for each person."),
    )
}


def shown(value: object) -> str:
    """A short quotation from a file, with nothing in it that a terminal would obey."""
    text = json.dumps(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word[:100], known, n=1)
    return f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(known) or 'none yet'}."
