from django.core.management.base import CommandParser

from swarms.forks.forking import fork
from swarms.models import Mission
from swarms.terminal.command import Options, WaitingCommand, find_mission


class Command(WaitingCommand):
    help = "Branch a mission at one of its parent's steps, reusing the rows finished by then, and wait for the branch."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", metavar="ID")
        parser.add_argument("--step", type=int, help="the step to make afresh, from 1 (default: the last)")
        parser.add_argument("--goal", default="", help="a new goal")
        parser.add_argument("--head", default="", help="another head")
        super().add_arguments(parser)

    def begin(self, options: Options) -> Mission:
        return fork(find_mission(options["id"]), options["step"], goal=options["goal"], head=options["head"])
