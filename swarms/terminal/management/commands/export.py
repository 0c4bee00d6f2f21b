from pathlib import Path

from django.core.management.base import CommandParser

from agents.errors import Refusal
from swarms.terminal.command import Options, TerminalCommand, find_mission, report
from swarms.terminal.output import check_out, write_out


class Command(TerminalCommand):
    help = "Write a mission's table as it stands."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", metavar="ID")
        parser.add_argument("--out", type=Path, metavar="FILE", help="a .csv, .xlsx, .jsonl or .md file")
        parser.add_argument("--swarm", type=int, metavar="N", help="only this one of the mission's swarms")

    def perform(self, options: Options) -> None:
        mission = find_mission(options["id"])
        if not (options["out"] or options["json"]):
            raise Refusal("Say where to: --out results.xlsx, or --json.")
        if options["swarm"] is not None and not options["out"]:
            raise Refusal("--swarm chooses the table for --out. The JSON has every swarm.")
        if options["out"]:
            check_out(options["out"])
            write_out(mission, options["out"], options["swarm"])
        if options["json"]:
            report(mission, options)
