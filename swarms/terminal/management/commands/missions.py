from django.core.management.base import CommandParser
from django.db.models.functions import Left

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
        rows = missions.values_list("pk", "head_name", "status", "created", Left("goal", 200))[:limit]
        headings = ("id", "head", "status", "created", "goal")
        if options["json"]:
            print_json([dict(zip(headings, row, strict=True)) for row in rows])
        elif rows:
            show_table(headings, [(*row[:3], f"{row[3]:%Y-%m-%d %H:%M} UTC", row[4]) for row in rows])
        else:
            show(f"No missions. Start one with: {command_line('run GOAL')}")
