from django.core.management.base import CommandParser

from swarms.missions.control import retry_failed
from swarms.models import Mission
from swarms.terminal.command import Options, WaitingCommand, find_mission
from swarms.terminal.console import counted, say


class Command(WaitingCommand):
    help = "Run again the targets of an ended mission that have no complete result, and wait for them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", metavar="ID")
        super().add_arguments(parser)

    def begin(self, options: Options) -> Mission:
        mission = find_mission(options["id"])
        say(f"Retrying {counted(retry_failed(mission), 'target')}")
        return mission
