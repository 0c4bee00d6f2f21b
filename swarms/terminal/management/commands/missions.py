from django.core.management.base import CommandParser

from swarms.missions.summary import briefly
from swarms.models import Mission
from swarms.terminal.command import Options, TerminalCommand, print_json
from swarms.terminal.console import command_line, show
from swarms.terminal.outcome import show_table

SHOWN = 30


class Command(TerminalCommand):
    help = "List missions, newest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--status", choices=Mission.Status.values)
        parser.add_argument("--limit", type=int, metavar="N", help=f"default: {SHOWN}, or all with --json")

    def perform(self, options: Options) -> None:
        missions = Mission.objects.filter(status=options["status"]) if options["status"] else Mission.objects.all()
        limit = max(options["limit"] or 0, 0) or (None if options["json"] else SHOWN)
        rows = briefly(missions[:limit])
        if options["json"]:
            print_json(rows)
        elif rows:
            dated = [row | {"created": f"{row['created']:%Y-%m-%d %H:%M} UTC"} for row in rows]
            show_table(list(rows[0]), [list(row.values()) for row in dated])
        else:
            show(f"No missions. Start one with: {command_line('run GOAL')}")
