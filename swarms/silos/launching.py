"""Starting a federated mission: choosing silos that the person may use, and that are truly apart."""

import dataclasses
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from django import forms

from agents.errors import Refusal
from agents.heads.resolver import resolve_head
from agents.models import Workspace
from agents.sources.models import DataSource, account_of, sources_named
from swarms.findings.values import Target
from swarms.inputs.options import LaunchOption
from swarms.missions.launch import Launch
from swarms.models import Mission
from swarms.silos.silo import OPTION, Silo, pick, silos_of

if TYPE_CHECKING:
    from django.contrib.auth.models import User


class SiloNames(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def valid_value(self, value: str) -> bool:
        return True  # `pick` checks them, and says what there is to choose from


class Federation(LaunchOption):
    name = OPTION
    silo = SiloNames(
        required=False,
        label="Silos",
        help_text="Data sources and workspaces to examine apart, in place of other targets. Each agent sees only one.",
    )

    def __init__(self, data: Mapping[str, Any] | None, user: "User | None", **kwargs: Any) -> None:
        super().__init__(data, user, **kwargs)
        self.silos = silos_for(user)
        choices = [(silo.name, f"{silo.name} ({silo.kind})") for silo in self.silos.values()]
        self.fields["silo"].widget.choices = choices

    def is_offered(self) -> bool:
        return bool(self.silos)

    def apply(self, launch: Launch) -> Launch:
        if not (names := dict.fromkeys(self.cleaned_data["silo"])):
            return launch
        # The terminal's workspace is the current folder unless one is named.
        if launch.targets or launch.workspace or launch.bundle or launch.folder not in (None, Path()):
            raise Refusal("The silos are all that a federated mission reads. Leave out other targets and files.")
        silos = pick(names, self.silos, resolve_head(launch.head) if isinstance(launch.head, str) else launch.head)
        _refuse_overlaps(silos)
        options = launch.options | {OPTION: msgspec.to_builtins(silos)}
        return dataclasses.replace(launch, folder=None, targets=[Target(name) for name in names], options=options)

    @classmethod
    def initial_from(cls, stored: Any) -> dict[str, Any]:
        return {"silo": [silo["name"] for silo in stored]}


def silos_for(user: "User | None") -> dict[str, Silo]:
    silos = {row.name: Silo(row.name, f"{row.source.dialect} source", row.name) for row in DataSource.objects.all()}
    for workspace in Workspace.objects.granted_to(user):
        name = f"workspace:{workspace.name}" if workspace.name in silos else workspace.name
        silos[name] = Silo(name, "folder", folder=workspace.path)
    return silos


def admit(mission: Mission) -> None:
    """Forks, mail and follow-ups reuse a mission's silos without the form, and a grant may have been withdrawn."""
    if OPTION not in mission.options:
        return
    if mission.mode not in ("run", "map"):
        raise Refusal("Silos go with a run or a map only.")
    granted = {silo.folder for silo in silos_for(mission.owner).values()}
    for silo in silos_of(mission).values():
        if silo.folder and silo.folder not in granted:
            raise Refusal(f"You may not use the workspace {silo.name}. Ask staff to grant it to you.")


def _refuse_overlaps(silos: list[Silo]) -> None:
    sources = sources_named(silo.source for silo in silos)
    paths: dict[str, Path] = {}
    accounts: dict[tuple[str, ...], str] = {}
    for silo in silos:
        source = sources.get(silo.source)
        if not (source and source.is_postgres):
            paths[silo.name] = Path(source.address if source else silo.folder).resolve()
        elif (other := accounts.setdefault(account_of(source.address), silo.name)) != silo.name:
            raise Refusal(
                f"{other} and {silo.name} use one PostgreSQL role, so each could see the other's queries in "
                "pg_stat_activity. Give each a role of its own."
            )
    for (first, one), (second, another) in combinations(paths.items(), 2):
        if one.is_relative_to(another) or another.is_relative_to(one):
            raise Refusal(f"{first} and {second} overlap on disk, so they cannot be kept apart. Leave one out.")
