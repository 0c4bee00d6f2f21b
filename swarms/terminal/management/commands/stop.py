from django.core.management.base import CommandParser

from swarms.missions.control import stop
from swarms.missions.summary import mission_summary
from swarms.terminal.command import Options, TerminalCommand, find_mission, print_json
from swarms.terminal.console import show


class Command(TerminalCommand):
    help = "End a mission now, wherever it runs. Its finished rows stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", metavar="ID")

    def perform(self, options: Options) -> None:
        mission = find_mission(options["id"])
        was_live = mission.is_live
        stop(mission)
        mission.refresh_from_db()
        if options["json"]:
            print_json(mission_summary(mission))
        else:
            show(f"Mission {mission.pk} {'is' if was_live else 'had already ended:'} {mission.status}")
