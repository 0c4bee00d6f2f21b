"""Writing to a terminal. What a model or a document wrote must not be able to drive it."""

import re
import sys
from pathlib import Path

# Whole escape sequences, then any other control character but newline and tab, and changes of writing direction.
CONTROL = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)


def harmless(text: str) -> str:
    return CONTROL.sub("", text)


def show(text: str) -> None:
    print(harmless(text))


def say(text: str, end: str = "\n") -> None:
    """Everything but the result goes to stderr."""
    print(harmless(text), end=end, file=sys.stderr, flush=True)


def command_line(arguments: str) -> str:
    program = Path(sys.argv[0]).name
    return f"{program if program == 'hydra-swarm' else './hydra'} {arguments}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
