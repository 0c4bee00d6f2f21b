"""The launch page's form. It only gathers a `LaunchRequest`; the service does the checking."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from agents.errors import Refusal
from agents.heads.resolver import resolve_heads
from agents.models import Workspace
from agents.providers import default_model
from swarms.findings.values import FieldType
from swarms.inputs import options
from swarms.inputs.request import LaunchRequest
from swarms.inputs.targets import Pick
from swarms.models import Mission
from swarms.models.mission import DEFAULT_BUDGET_USD

SOURCES = {"files": "Files", "sheet": "Spreadsheet", "list": "List", "workspace": "Workspace"}
MODES = {"run": "Let the head decide", "map": "One agent per target"}
TYPE_LABELS = {"boolean": "Yes or no", "integer": "Whole number", "choice": "One of…"}
FIELD_TYPES = {kind: TYPE_LABELS.get(kind, kind.capitalize()) for kind in get_args(FieldType)}

EXAMPLE_GOAL = "For each contract, find the parties, the renewal date and any clause that limits liability."


def text(
    label: str = "", widget: type[forms.Widget] = forms.TextInput, note: str = "", **attrs: Any
) -> forms.CharField:
    return forms.CharField(required=False, label=label, help_text=note, widget=widget(attrs=attrs))


class LaunchForm(forms.Form):
    goal = text("What do you want to know?", forms.Textarea, rows=3, placeholder=EXAMPLE_GOAL, autofocus=True)
    head = text("Head", forms.Select)
    mode = forms.ChoiceField(choices=MODES, initial="run", widget=forms.RadioSelect)

    source = forms.ChoiceField(choices=SOURCES, initial="files", widget=forms.RadioSelect)
    upload = text(widget=forms.HiddenInput)
    list_upload = text(widget=forms.HiddenInput)
    pasted = forms.CharField(
        required=False,
        strip=False,
        label="One target on each line",
        help_text="Names, URLs, paths or questions. Cells copied from a spreadsheet work too.",
        widget=forms.Textarea({"rows": 7, "wrap": "off", "spellcheck": "false"}),
    )
    workspace = text("Workspace", forms.Select)
    glob = text("Files that match", placeholder="such as **/*.pdf", spellcheck="false", autocapitalize="off")
    sheet = text()
    header_row = forms.IntegerField(required=False, min_value=0)
    column = text()

    budget = forms.FloatField(required=False, label="Budget", initial=f"{DEFAULT_BUDGET_USD:g}")
    model = text("Model", note="For this mission only, as provider/model.", placeholder="The head's own")
    quorum = forms.IntegerField(
        required=False,
        min_value=1,
        label="Stop early",
        help_text="End once this many targets have a high-confidence lead.",
        widget=forms.NumberInput({"placeholder": "Never"}),
    )
    trial = forms.BooleanField(required=False)
    nonce = forms.CharField(max_length=64, initial=secrets.token_hex, widget=forms.HiddenInput)

    def __init__(self, user: User, posted: QueryDict | None = None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(posted, initial=initial)
        self.user, self.posted = user, posted or QueryDict()
        self.options = [option(posted, user, initial=initial) for option in options.OPTIONS]

    def offer_choices(self) -> dict[str, Any]:
        """Fill the menus, and return what else the page needs to know about them."""
        heads = resolve_heads()
        workspaces = list(Workspace.objects.granted_to(self.user).values_list("name", flat=True))
        if self.initial.get("head") not in heads:
            self.initial["head"] = "general"
        self.fields["head"].widget.choices = [(name, name) for name in heads]
        self.fields["workspace"].widget.choices = [("", "None"), *((name, name) for name in workspaces)]
        return {"descriptions": {name: head.description for name, head in heads.items()}, "workspaces": workspaces}

    def inputs_alone(self) -> LaunchRequest:
        """The files and targets, which can be shown whatever else is wrong. Of the tabs, only the open one counts."""
        self.is_valid()
        data = defaultdict(str, self.cleaned_data)
        source = data["source"]
        workspace = "" if source == "files" else data["workspace"]
        upload = "" if workspace or source == "workspace" else data["upload"]
        return LaunchRequest(
            goal="",
            owner=self.user,
            workspace=workspace,
            upload=upload,
            glob={"files": upload and (data["glob"] or "**"), "workspace": data["glob"]}.get(source, ""),
            pasted=data["pasted"] if source == "list" and data["pasted"].strip() else "",
            list_upload=data["list_upload"] if source == "sheet" else "",
            pick=Pick(data["column"], data["sheet"], self.cleaned_data.get("header_row")),
        )

    def launch_request(self) -> LaunchRequest:
        if not self.is_valid():
            raise Refusal(options.first_error(self))
        return replace(
            self.inputs_alone(),
            goal=self.cleaned_data["goal"].replace("\r\n", "\n"),
            head=self.cleaned_data["head"],
            model=self.cleaned_data["model"],
            mode=self.cleaned_data["mode"],
            fields=list(self._field_specs()),
            budget_usd=self.cleaned_data["budget"],
            trial=self.cleaned_data["trial"],
            quorum=self.cleaned_data["quorum"],
            # A double click sends the same form twice; a changed form, after Back, is a new launch.
            idempotency_key=hashlib.sha256(repr(sorted(self.posted.lists())).encode()).hexdigest(),
            options={field.name: field.data for option in self.options for field in option},
        )

    def _field_specs(self) -> Iterator[str]:
        parts = (self.posted.getlist(f"field_{part}") for part in ("name", "type", "choices", "description"))
        for name, kind, choices, description in zip(*parts, strict=False):
            if ":" in name:
                raise Refusal(f"The column “{name}” has a colon in its name. Take it out.")
            if name and kind == "choice" and not choices.strip():
                raise Refusal(f"List the choices for the column “{name}”, with commas between them.")
            if (name + description).strip():
                yield f"{name}:{f'choice({choices})' if kind == 'choice' else kind}:{description}"


def initial_like(mission: Mission) -> dict[str, Any]:
    """Everything but the inputs."""
    head = resolve_heads().get(mission.head_name)
    usual_model = (head and head.model) or default_model()
    initial = {
        "goal": mission.goal,
        "head": mission.head_name,
        "mode": "map" if mission.mode == "map" else "run",
        "source": "workspace" if mission.workspace else "files",
        "workspace": mission.workspace and mission.workspace.name,
        "budget": f"{mission.budget.limit_usd:g}",
        "model": "" if mission.is_demo or mission.head.model == usual_model else mission.head.model,
        "quorum": mission.options.get("quorum"),
    }
    for option in options.OPTIONS:
        if option.name in mission.options:
            initial |= option.initial_from(mission.options[option.name])
    return initial
