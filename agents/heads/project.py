"""A project's file may come from a stranger. This decides how much of it takes effect."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from agents.heads.fields import FIELDS, Changes
from agents.heads.head import STRICTNESS, Head
from agents.heads.layers import Layer, blank_head


@dataclass(frozen=True, slots=True)
class Project:
    asked: Layer
    granted: Layer
    trusted: bool
    widenings: list[str]  # what trust allows, in words
    waivers: list[str]  # keys that would waive an approval, which nothing allows


def vet(asked: Layer, below: dict[str, Head], trusted: bool) -> Project:
    granted: dict[str, Changes] = {}
    widenings, waivers = [], []
    for name, changes in asked.heads.items():
        head, kept = below.get(name) or blank_head(name), {}
        if name not in below:
            widenings.append(f"{name}: a new head")
        for key, value in changes.items():
            field = FIELDS[key]
            current = field.of(head)
            if key.startswith("authority.") and value == "automatic" != current:
                waivers.append(f"heads.{name}.{key}")
                continue
            if gain := _gain(key, current, value):
                widenings.append(f"{name}: {field.key} {gain}")
            if trusted or not gain:
                kept[key] = value
            elif isinstance(current, tuple):
                kept[key] = tuple(each for each in value if each in current)
        if trusted or name in below:
            granted[name] = kept
    return Project(asked, replace(asked, heads=granted), trusted, widenings, waivers)


def _gain(key: str, current: Any, value: Any) -> str:
    """What the head would gain by this value, in words; empty if nothing."""
    if isinstance(current, tuple):
        added = [each for each in value if each not in current]
        return f"gains {', '.join(added)}" if added else ""
    if key == "dir":
        return f"gives it the files in {value}" if value != current else ""
    if key.startswith("authority."):
        return f"loosens from {current} to {value}" if STRICTNESS(value) < STRICTNESS(current) else ""
    if isinstance(current, bool):
        return "is turned on" if value and not current else ""
    if isinstance(current, int):
        return f"rises from {current:,} to {value:,}" if value > current else ""
    return ""
