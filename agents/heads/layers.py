"""Layers, and how they combine into heads: field by field, with the last word winning."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import field
from msgspec.structs import replace

from agents.heads.fields import FIELDS, Changes
from agents.heads.head import Head
from agents.steps import Value

READING_TOOLS = ("read", "ls", "find", "grep")


class Source(StrEnum):
    """Lowest first."""

    DEFAULT = "default"
    PACKAGE = "heads.d"
    USER = "user"
    ADMIN = "admin"
    PROJECT = "project"


class Layer(Value, frozen=True):
    source: Source
    heads: dict[str, Changes] = field(default_factory=dict)
    path: str = ""
    fingerprint: str = ""  # of the file's path, its content and its prompt files
    problem: str = ""  # the file is wrong now, so `heads` is its last good version


def blank_head(name: str) -> Head:
    return Head(name, tools=READING_TOOLS, sources=dict.fromkeys(FIELDS, Source.DEFAULT.value))


def merge(layers: Iterable[Layer], below: dict[str, Head] | None = None) -> dict[str, Head]:
    heads = dict(below or {})
    for layer in layers:
        for name, changes in layer.heads.items():
            heads[name] = _apply(heads.get(name) or blank_head(name), changes, layer.source)
    return heads


def _apply(head: Head, changes: Changes, source: Source) -> Head:
    levels = {name.partition(".")[2]: value for name, value in changes.items() if "." in name}
    plain = {name: tuple(v) if isinstance(v, list) else v for name, v in changes.items() if "." not in name}
    sources = head.sources | dict.fromkeys(changes, source.value)
    return replace(head, **plain, authority=replace(head.authority, **levels), sources=sources)
