import json
from collections.abc import Iterable
from typing import Any

from agents.heads.fields import FIELDS
from agents.heads.head import Head
from agents.heads.layers import Source


def export_heads(heads: Iterable[Head]) -> str:
    """A hydra.json that gives these heads. It leaves out what is shipped, so that an upgrade still reaches that."""
    entries = {head.name: entry for head in heads if (entry := _entry(head)) or not head.prompt}
    return json.dumps({"heads": entries}, indent=2, ensure_ascii=False) + "\n"


def _entry(head: Head) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for field in FIELDS.values():
        if head.sources[field.name] != Source.DEFAULT:
            group, _, key = field.key.rpartition(".")
            (entry.setdefault(group, {}) if group else entry)[key] = field.of(head)
    return entry
