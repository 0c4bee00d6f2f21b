"""A taskrail: a fixed order of tasks, each with its constraints and what must be shown to pass it."""

import json
from typing import Annotated

import msgspec
from msgspec import Meta

from agents.errors import Refusal
from agents.steps import Value

MAX_BYTES = 1_000_000
MAX_TASKS = 200

Text = Annotated[str, Meta(pattern=r"^[^\x00\ud800-\udfff]*$")]


class Task(Value, frozen=True):
    task_id: int
    task_name: Text
    validation: Text
    constraints: tuple[Text, ...] = ()
    owner: Text = ""  # in a team's rail, the member who does it
    sign_off: bool = False  # a person must accept its evidence

    @property
    def label(self) -> str:
        return self.task_name.replace("_", " ").capitalize()


class Rail(Value, frozen=True, rename={"tasks": "rail"}):
    title: Text
    tasks: Annotated[tuple[Task, ...], Meta(min_length=1, max_length=MAX_TASKS)]
    description: Text = ""


def parse_rail(data: bytes, name: str) -> Rail:
    if len(data) > MAX_BYTES:
        raise Refusal(f"{name} is larger than {MAX_BYTES:,} bytes, the limit for a rail.")
    try:
        rail = msgspec.convert(json.loads(data), Rail)
    except msgspec.ValidationError as error:
        raise Refusal(f"{name} is not a rail: {error}.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{name} is not valid JSON in UTF-8: {error}.") from None
    for expected, task in enumerate(rail.tasks, 1):
        if task.task_id != expected:
            raise Refusal(f"{name}: task_id must count from 1 without gaps, but task {expected} has {task.task_id}.")
    return rail
