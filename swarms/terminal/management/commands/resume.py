from django.core.management.base import CommandParser

from swarms.missions.control import resume
from swarms.models import Mission
from swarms.terminal.command import Options, WaitingCommand, find_mission


class Command(WaitingCommand):
    help = "Carry on a paused or interrupted mission, and wait for it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", metavar="ID")
        parser.add_argument("--budget", type=float, metavar="USD", help="a new total")
        parser.add_argument("--budget-tokens", type=int, metavar="N", help="a new total, where the price is unknown")
        super().add_arguments(parser)

    def begin(self, options: Options) -> Mission:
        mission = find_mission(options["id"])
        resume(mission, options["budget"], options["budget_tokens"])
        return mission
