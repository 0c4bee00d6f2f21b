from dataclasses import replace
from typing import Any

import msgspec
from django import forms
from msgspec import structs

from agents.errors import Refusal
from agents.heads.resolver import resolve_head, resolve_heads
from agents.rails.library import rail_library, rail_names
from swarms.inputs.options import LaunchOption
from swarms.missions.launch import Launch


class RailChoice(LaunchOption):
    name = "rail"

    rail = forms.CharField(required=False, label="Taskrail", help_text="A procedure to follow, one task at a time.")
    sign_off = forms.RegexField(
        r"^\d{1,3}([, ]+\d{1,3})*$",
        strip=True,
        required=False,
        label="Tasks to sign off",
        help_text="The numbers of the rail's tasks that wait for you, such as 2, 5.",
        error_messages={"invalid": "Give task numbers, such as 2, 5."},
    )

    def is_offered(self) -> bool:
        """Also fills the page's list, which the terminal and the API do without."""
        names = rail_names({head.dir for head in resolve_heads().values() if head.dir})
        self.fields["rail"].widget = forms.Select(choices=[("", "None"), *zip(names, names, strict=True)])
        return bool(names)

    def apply(self, launch: Launch) -> Launch:
        name, signed = self.cleaned_data["rail"], self.cleaned_data["sign_off"]
        if not name:
            if signed:
                raise Refusal("Tasks to sign off belong to a rail. Choose one.")
            return launch
        if launch.mode != "run":
            raise Refusal("A rail guides a parent, and one agent per target has none. Let the head decide instead.")
        head = resolve_head(launch.head) if isinstance(launch.head, str) else launch.head
        rail, numbers = rail_library(head.dir).find(name), set(map(int, signed.replace(",", " ").split()))
        if unknown := numbers - {task.task_id for task in rail.tasks}:
            raise Refusal(f"The rail has {len(rail.tasks)} tasks, so there is no task {min(unknown)} to sign off.")
        tasks = [structs.replace(task, sign_off=task.sign_off or task.task_id in numbers) for task in rail.tasks]
        chosen = {
            "rail": name,
            "sign_off": signed,
            "definition": msgspec.to_builtins(structs.replace(rail, tasks=tasks)),
        }
        return replace(launch, options=launch.options | {self.name: chosen})

    @classmethod
    def initial_from(cls, stored: Any) -> dict[str, Any]:
        return {name: stored[name] for name in cls.base_fields}
