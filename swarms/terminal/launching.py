"""What the commands that launch a mission share."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from django import forms
from django.core.management.base import CommandParser

from agents.errors import Refusal
from agents.heads.resolver import head_problems
from swarms.engine.spawning import MAX_TARGETS
from swarms.inputs.checks import reach_warnings
from swarms.inputs.options import option_fields
from swarms.inputs.preview import preview, read_inputs
from swarms.inputs.request import LaunchRequest
from swarms.inputs.service import Plan, plan, start_plan
from swarms.inputs.targets import Pick
from swarms.models import Mission
from swarms.terminal.command import Options, WaitingCommand, print_json
from swarms.terminal.console import say, show
from swarms.terminal.outcome import preview_lines, reading_lines

FIELD_HELP = "a result column: text, number, integer, boolean, date, choice(a,b) or list; repeatable"


class LaunchCommand(WaitingCommand):
    mode: Literal["run", "map"]

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("goal", metavar="GOAL" if self.mode == "run" else "OBJECTIVE")
        add("--glob", default="", metavar="PATTERN", help="each matching file is a target, as in '**/*.pdf'")
        add_input_arguments(parser)
        add("--field", action="append", default=[], metavar="NAME:TYPE", help=FIELD_HELP)
        add("--head", default="general", metavar="NAME", help="default: general")
        add("--trial", action="store_true", help="try three targets, then pause")
        add("--quorum", type=int, metavar="K", help="end once K targets have a high-confidence lead")
        add("--preview", action="store_true", help="show the targets and a rough cost, and launch nothing")
        super().add_arguments(parser)
        for name, field in option_fields().items():
            flag, explanation = f"--{name.replace('_', '-')}", str(field.help_text or field.label).replace("%", "%%")
            several = getattr(field.widget, "allow_multiple_selected", False)
            action = "store_true" if isinstance(field, forms.BooleanField) else "append" if several else "store"
            add(flag, action=action, default=None, help=explanation)

    def perform(self, options: Options) -> None:
        for problem in head_problems():
            say(f"Warning: {problem}")
        if options["preview"]:
            show_preview(self.request(options), options["json"])
        else:
            super().perform(options)

    def prepare(self, options: Options) -> None:
        self.planned = plan(self.request(options))
        say_how_read(self.planned)
        for warning in reach_warnings(self.planned):
            say(f"Warning: {warning}")

    def begin(self, options: Options) -> Mission:
        return start_plan(self.planned)

    def request(self, options: Options) -> LaunchRequest:
        return replace(
            input_request(options),
            head=options["head"],
            mode=self.mode,
            glob=options["glob"],
            fields=options["field"],
            trial=options["trial"],
            quorum=options["quorum"],
            options={name: options[name] for name in option_fields() if options[name] is not None},
        )


def add_input_arguments(parser: CommandParser) -> None:
    add = parser.add_argument
    add("--targets", type=Path, metavar="FILE", help="a TXT, CSV, TSV, XLSX, JSON or JSONL file of targets")
    add("--column", default="", metavar="NAME", help="the column of that file that names them")
    add("--sheet", default="", metavar="NAME", help="the sheet of that file")
    add("--header-row", type=int, metavar="N", help="the row of that file's headings; 0 if it has none")
    add("--workspace", type=Path, default=Path(), metavar="DIR", help="the folder or zip to work in (default: .)")
    add("--model", default="", metavar="PROVIDER/MODEL", help="in place of the head's")
    add("--budget", type=float, metavar="USD", help="a hard cap (default: 5)")
    add("--budget-tokens", type=int, metavar="N", help="the cap where the model's price is unknown")


def input_request(options: Options) -> LaunchRequest:
    pick = Pick(options["column"], options["sheet"], options["header_row"])
    if pick != Pick() and not options["targets"]:
        raise Refusal("--column, --sheet and --header-row describe a file of targets. Name it with --targets.")
    if options["out"] and options["targets"] and options["out"].resolve() == options["targets"].resolve():
        raise Refusal("--out would overwrite the file of targets. Choose another name.")
    return LaunchRequest(
        goal=options["goal"],
        folder=options["workspace"],
        list_file=options["targets"],
        pick=pick,
        budget_usd=options["budget"],
        budget_tokens=options["budget_tokens"],
        model=options["model"],
    )


def say_how_read(planned: Plan) -> None:
    for line in reading_lines(planned.found, most=3):
        say(line)


def show_preview(request: LaunchRequest, as_json: bool) -> None:
    shown = preview(request, partial(read_inputs, check_up_to=MAX_TARGETS))
    if as_json:
        print_json(shown.as_json())
    else:
        for line in preview_lines(shown):
            show(line)
    if shown.problem:
        say(shown.problem)
        sys.exit(1)
