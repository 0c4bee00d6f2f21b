import sys
from argparse import SUPPRESS
from typing import Any

import msgspec
from django.core.management.base import CommandParser

from agents.errors import Refusal
from agents.registry.install import install, removal_of, remove
from agents.registry.plan import Plan, plan_install, plan_upgrade
from hydra_site.database import ensure_migrated
from hydra_site.management.base import SiteCommand
from swarms.packages.catalogue import catalogue, installed_beyond, verdict, verified
from swarms.packages.review import as_text, losses
from swarms.terminal.console import harmless
from swarms.terminal.prompts import ask

ACTIONS = {
    "list": "Show what the indexes offer, and what is installed.",
    "install": "Review and install a package, with those that it requires.",
    "verify": "Re-hash the installed packages. Exits 1 if any has drifted.",
    "upgrade": "Show what changed, and install that. Keeps local/.",
    "remove": "Undo an install. Keeps local/.",
}
INDEX_HELP = "Use this tao.json, in place of the public index and those in the admin."


class Command(SiteCommand):
    help = "List, install, verify, upgrade or remove TAO packages."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--index", default="", metavar="URL", help=INDEX_HELP)
        parser.set_defaults(json=False)
        actions = parser.add_subparsers(dest="action")
        for action, help in ACTIONS.items():
            each = actions.add_parser(action, help=help, description=help)
            each.add_argument("--index", default=SUPPRESS, metavar="URL", help=INDEX_HELP)
            if action == "list":
                each.add_argument("--json", action="store_true", help="Print JSON.")
            elif action != "verify":
                each.add_argument("name", metavar="NAME")
                each.add_argument("--yes", action="store_true", help="Do not ask.")

    def handle(self, *args: str, **options: Any) -> None:
        ensure_migrated()
        match options["action"]:
            case "install":
                self.carry_out(plan_install(options["name"], options["index"]), options["yes"])
            case "upgrade":
                self.carry_out(plan_upgrade(options["name"], options["index"]), options["yes"])
            case "remove":
                for warning in losses(names := removal_of(options["name"])):
                    self.say(warning)
                confirm(f"Remove {', '.join(names)}?", options["yes"])
                self.say(remove(options["name"]))
            case "verify":
                self.say(verdict(checked := verified()))
                if any(drift for _, drift in checked):
                    sys.exit(1)
            case _:
                self.show_offers(options["index"], options["json"])

    def show_offers(self, index_url: str, as_json: bool) -> None:
        offers, problems = catalogue(index_url)
        offers += installed_beyond(offers)
        if as_json:
            self.say(msgspec.json.encode(offers).decode())
        elif offers or not problems:
            self.say("\n".join(map(str, offers)) or "No index offers a package. Add one in the admin.")
        if problems:
            raise Refusal("\n".join(problems))

    def carry_out(self, plan: Plan, agreed: bool) -> None:
        if plan.candidates:
            self.say(harmless(as_text(plan)))
            confirm(f"Install {', '.join(each.entry.name for each in plan.candidates)}, as shown?", agreed)
        install(plan, by="the terminal")
        self.say(plan.outcome)


def confirm(question: str, agreed: bool) -> None:
    try:
        agreed = agreed or ask(f"{question} [y/N]").lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt):
        raise Refusal("\nNothing was changed. To agree without being asked, add --yes.") from None
    if not agreed:
        raise Refusal("Nothing was changed.")
