import json
from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandParser

from agents.heads.export import export_heads
from agents.heads.layers import Source
from agents.heads.resolver import distrust_project, head_problems, resolve_heads, trust_project
from agents.providers import default_model
from hydra_site.database import ensure_migrated


class Command(BaseCommand):
    help = "List or export the resolved heads, or trust the project's hydra.json."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.set_defaults(json=False)
        actions = parser.add_subparsers(dest="action")
        listing = actions.add_parser("list", help="Show each head, and which layers set it.")
        listing.add_argument("--json", action="store_true", help="Print every field and its source.")
        actions.add_parser("export", help="Print a hydra.json that gives the present heads.")
        trust = actions.add_parser("trust", help="Let the project's hydra.json, as it is now, widen heads.")
        trust.add_argument("--revoke", action="store_true", help="Withdraw that trust.")

    def handle(self, *args: str, **options: Any) -> None:
        ensure_migrated()
        if options["action"] == "export":
            self.stdout.write(export_heads(resolve_heads().values()))
        elif options["action"] != "trust":
            self.stdout.write(_as_json() if options["json"] else _as_text())
        elif options["revoke"]:
            distrust_project()
            self.stdout.write("The project's hydra.json is no longer trusted.")
        else:
            self.stdout.write(_trust())
        for problem in head_problems():
            self.stderr.write(problem)


def _as_json() -> str:
    default = default_model()
    heads = [msgspec.to_builtins(head) | {"model": head.model or default} for head in resolve_heads().values()]
    return json.dumps(heads, indent=2)


def _as_text() -> str:
    default, lines = default_model() or "no model is set up", []
    for head in resolve_heads().values():
        layers = ", ".join(source for source in Source if source in head.sources.values())
        lines += [head.name, f"  model   {head.model or default}", f"  tools   {' '.join(head.tools) or 'none'}"]
        lines += [f"  layers  {layers}", ""]
    return "\n".join(lines)


def _trust() -> str:
    project = trust_project()
    lines = [f"Trusted {project.asked.path}, until it or one of its prompt files changes."]
    return "\n".join(lines + [f"  {widening}" for widening in project.widenings])
