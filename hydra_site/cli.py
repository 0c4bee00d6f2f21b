import os
import sys
from pathlib import Path

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from agents.errors import Refusal
from agents.llm.limits.descriptors import allow_open_files
from hydra_site.features import FEATURES

CHECKOUT = Path(__file__).resolve().parent.parent
OPEN_FILES = 65_536  # each streaming agent and each file of an upload holds one, and systems start at 256 or 1,024


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # names of files are UTF-8, whatever the locale
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    os.environ["DJANGO_SETTINGS_MODULE"] = "hydra_site.settings"
    allow_open_files(OPEN_FILES)
    try:
        match sys.argv[1:]:
            case [] | ["-h" | "--help"]:
                list_commands()
            case ["--version"]:  # which Django would answer with its own
                print(version())
            case ["test", *arguments]:
                run_tests(arguments)
            case _:
                execute_from_command_line()
    except Refusal as refusal:
        sys.exit(str(refusal))
    except KeyboardInterrupt:  # while it starts
        sys.exit(130)


def version() -> str:
    import tomllib
    from importlib import metadata

    if (CHECKOUT / "manage.py").exists():
        return str(tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"])
    return metadata.version("hydra-swarm")


def list_commands() -> None:
    django.setup()
    print("Hydra runs swarms of agents. Begin with `up`. Each command takes --help.\n")
    for name, app in sorted(get_commands().items()):
        if app in ("hydra_site", *FEATURES):
            print(f"  {name:<10}{load_command_class(app, name).help}")
    print("\n`test` runs a checkout's tests, and `help` lists Django's own commands too.")


def run_tests(arguments: list[str]) -> None:
    """Hands over to pytest before any setting is read, so that tests never touch the real data folder."""
    if not (CHECKOUT / "manage.py").exists():
        raise Refusal("The tests are not installed. Clone Hydra, and run ./hydra test there.")
    os.chdir(CHECKOUT)
    settings = "tests.postgres_settings" if "--postgres" in arguments else "tests.settings"
    options = [argument for argument in arguments if argument != "--postgres"]
    os.execv(sys.executable, [sys.executable, "-m", "pytest", f"--ds={settings}", *options])
