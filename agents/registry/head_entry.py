"""A package as a head: its file in heads.d."""

import json

import msgspec

from agents.heads.layers import READING_TOOLS
from agents.registry.manifest import Manifest

# Every package gets bash, because its procedures are scripts.
TOOLS = (*READING_TOOLS, "bash", "start_rail", "deploy_micro_agents", "query_results", "write_note")


def tools_of(manifest: Manifest) -> tuple[str, ...]:
    return TOOLS if manifest.authority.mutate == "prohibited" else (*TOOLS, "edit", "write")


def head_entry(manifest: Manifest) -> str:
    head = {
        "description": manifest.description,
        "dir": f"../packages/{manifest.name}",
        "tools": tools_of(manifest),
        "authority": msgspec.structs.asdict(manifest.authority),
    }
    return json.dumps({"heads": {manifest.name: head}}, indent=2) + "\n"
