import os
import sys
from pathlib import Path
from typing import NoReturn

from hydra_site.cli import main


def run_tests(arguments: list[str]) -> NoReturn:
    """Hands over to pytest before any setting is read, so that tests never touch the real data folder."""
    os.chdir(Path(__file__).resolve().parent)
    database = "tests.postgres_settings" if "--postgres" in arguments else "tests.settings"
    options = [argument for argument in arguments if argument != "--postgres"]
    os.execv(sys.executable, [sys.executable, "-m", "pytest", f"--ds={database}", *options])


if __name__ == "__main__":
    if sys.argv[1:2] == ["test"]:
        run_tests(sys.argv[2:])
    main()
