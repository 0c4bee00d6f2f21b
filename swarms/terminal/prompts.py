"""Questions for the person at the terminal, which features add from their `ready()`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from swarms.terminal.console import say

if TYPE_CHECKING:
    from swarms.models import Mission

# Each asks about whatever of its own the mission waits for, and returns whether it got an answer.
PROMPTS: list[Callable[["Mission"], bool]] = []


def ask(question: str) -> str:
    say(question, end=" ")
    return input().strip()


def ask_person(mission: "Mission") -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return any(prompt(mission) for prompt in PROMPTS)
    except EOFError:
        return False
