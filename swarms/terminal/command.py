"""What the mission commands share: refusals as JSON, and waiting for the end."""

import io
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from django.core.management.base import BaseCommand, CommandParser

from agents.errors import Refusal
from hydra_site.database import ensure_migrated
from swarms.engine.embedded import stop_engine
from swarms.findings.text import clip
from swarms.missions.summary import mission_summary, stream_mission
from swarms.models import Mission
from swarms.terminal.console import command_line, say, show
from swarms.terminal.outcome import closing_lines, show_result
from swarms.terminal.output import check_out, write_out
from swarms.terminal.signals import Signals
from swarms.terminal.waiting import finish_afterwards, wait_for_family

Options = dict[str, Any]


class TerminalCommand(BaseCommand):
    requires_system_checks = []  # they import every page
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(command_line("").strip(), subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print JSON, and nothing else, on stdout")
        complain = parser.error

        def error(message: str) -> NoReturn:
            if message.startswith("unrecognized arguments"):
                message = f"{clip(message, 200)}. Put quotes around a goal or a pattern"  # the shell expanded it
            if "--json" in sys.argv:
                print_refusal(message)
            complain(message)
            raise SystemExit(2)

        parser.error = error  # type: ignore[method-assign]
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            ensure_migrated()
            self.perform(options)
        except Refusal as refusal:
            if options["json"]:
                print_refusal(str(refusal))
            say(str(refusal))
            sys.exit(1)
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:  # into `head`, say
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)

    def perform(self, options: Options) -> None:
        raise NotImplementedError


class WaitingCommand(TerminalCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--out", type=Path, metavar="FILE", help="write the table: .csv, .xlsx, .jsonl or .md")

    def prepare(self, options: Options) -> None:
        """Slow work that stores no mission, and so may be cut short by Ctrl-C."""

    def begin(self, options: Options) -> Mission:
        """Set a mission going."""
        raise NotImplementedError

    def perform(self, options: Options) -> None:
        if options["out"]:
            check_out(options["out"])
        self.prepare(options)
        with Signals() as signals:
            mission = self.begin(options)
            say(f"Mission {mission.pk} · {mission.head_name} · {mission.head.model}")
            try:
                wait_for_family(mission, signals)
                finish_afterwards(mission, signals)
            finally:
                stop_engine()
        mission = find_mission(mission.pk)
        saved = not options["out"] or save(mission, options["out"])
        report(mission, options)
        if {each.status for each in (mission, *mission.later_relatives())} != {Mission.Status.SUCCEEDED} or not saved:
            sys.exit(128 + signals.caught if signals.caught else 1)


def find_mission(mission_id: str) -> Mission:
    if mission := Mission.objects.filter(pk=mission_id.strip()).first():
        return mission
    raise Refusal(f"There is no mission {mission_id}. List them with: {command_line('missions')}")


def save(mission: Mission, path: Path) -> bool:
    """A file that cannot be written must not hide the result."""
    try:
        write_out(mission, path)
    except Refusal as refusal:
        say(str(refusal))
        return False
    return True


def report(mission: Mission, options: Options) -> None:
    if options["json"]:
        sys.stdout.buffer.writelines(stream_mission(mission))
        print()
    else:
        show_result(mission)
    sys.stdout.flush()
    say("\n".join(closing_lines(mission)))
    for other in mission.later_relatives():
        if other.answer and not options["json"]:
            show(f"\n{other.head_name}: {other.answer}")
            sys.stdout.flush()
        say("\n".join(closing_lines(other)))


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def print_refusal(message: str) -> None:
    """In the shape of a mission, so that a script has one thing to parse."""
    blank = mission_summary(Mission(head_snapshot={"name": ""}))
    print_json(
        blank
        | {
            "id": None,
            "status": "failed",
            "error": message.encode(errors="replace").decode(),
            "swarms": [],
            "related": [],
        }
    )
