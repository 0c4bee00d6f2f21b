from dataclasses import replace

from django.core.management.base import CommandParser

from agents.errors import Refusal
from swarms.models import Mission
from swarms.teams.launching import start_team
from swarms.teams.library import entries, find_entry
from swarms.terminal.command import Options, WaitingCommand, print_json
from swarms.terminal.console import say
from swarms.terminal.launching import add_input_arguments, input_request, say_how_read
from swarms.terminal.outcome import show_table


class Command(WaitingCommand):
    help = "List the teams, or run one and wait for its result."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("action", choices=("list", "run"))
        add("name", nargs="?", metavar="NAME", help="the team to run")
        add("goal", nargs="?", metavar="GOAL", help="what it should do this time")
        add_input_arguments(parser)
        add("--any-site", action="store_true", help="let its agents read any public site")
        super().add_arguments(parser)

    def perform(self, options: Options) -> None:
        if options["action"] == "list":
            show_teams(options["json"])
        elif not options["goal"]:
            raise Refusal("Give a team and a goal: team run NAME GOAL. `team list` shows the teams.")
        else:
            super().perform(options)

    def begin(self, options: Options) -> Mission:
        team = find_entry(options["name"], None).load()
        for caveat in team.caveats:
            say(caveat)
        request = replace(input_request(options), options={"any_site": options["any_site"]})
        return start_team(team, request, on_plan=say_how_read)


def show_teams(as_json: bool) -> None:
    found = entries(None)
    if as_json:
        print_json([{"name": e.name, "origin": e.origin, "team": e.team, "problem": e.problem or None} for e in found])
    elif found:
        rows = [[e.name, e.origin, e.team.description if e.team else f"Cannot run: {e.problem}"] for e in found]
        show_table(["name", "from", "objective"], rows)
    else:
        say("There are no teams yet. Install one with `registry install`, or put its folder under teams/.")
