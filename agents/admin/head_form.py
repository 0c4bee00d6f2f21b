from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms

from agents.admin.base import ModelForm
from agents.admin.head_inputs import input_for, tool_choices
from agents.errors import Refusal
from agents.heads.fields import FIELDS, NAME, NAME_RULE, Changes
from agents.heads.layers import Source, blank_head
from agents.heads.resolver import resolve
from agents.sources.models import DataSource

SECTIONS = {
    "Character": ["description", "prompt"],
    "Models": ["model", "micro_model", "temperature"],
    "Tools": ["tools"],
    "Authority": [name for name in FIELDS if name.startswith("authority.")],
    "Reach": ["peers", "data_sources"],
    "Limits": ["max_steps", "max_output_tokens", "micro_steps", "micro_tokens", "micro_seconds"],
    "Options": ["hierarchical", "adaptive_leases", "keeps_notes"],
}
EDITABLE = [name for names in SECTIONS.values() for name in names]


@dataclass(frozen=True, slots=True)
class Row:
    input: forms.BoundField
    source: Source
    resets_to: Source | None  # set if the field has an edit


class HeadForm(ModelForm):
    """Shows a head as resolved, and saves only how it differs from the layers below the admin's."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.resolution, name = resolve(), self.instance.name
        self.head = self.resolution.heads.get(name) or blank_head(name)
        self.unedited = self.resolution.unedited.get(name) or blank_head(name)
        peers = {*self.resolution.heads, *self.head.peers, *self.unedited.peers} - ({name} - {*self.head.peers})
        sources = {*DataSource.objects.values_list("name", flat=True)}
        shown_earlier = forms.MultipleHiddenInput().value_from_datadict(self.data, self.files, "initial-tools") or []
        choices = {
            "tools": tool_choices([*self.head.tools, *self.unedited.tools, *shown_earlier]),
            "peers": [(peer, peer) for peer in sorted(peers)],
            "data_sources": [
                (source, source if source in sources else f"{source} (no such source)")
                for source in sorted({*sources, *self.head.data_sources, *self.unedited.data_sources})
            ],
        }
        for key in EDITABLE:
            self.fields[key] = input_for(FIELDS[key], choices.get(key))
            self.fields[key].disabled = self.head.sources[key] == Source.PROJECT
            value = FIELDS[key].of(self.head)
            self.initial[key] = list(value) if isinstance(value, tuple) else value

    def sections(self) -> Iterator[tuple[str, list[Row]]]:
        for title, keys in SECTIONS.items():
            yield title, [self._row(key) for key in keys]

    def _row(self, key: str) -> Row:
        resets_to = Source(self.unedited.sources[key]) if key in self.instance.changes else None
        return Row(self[key], Source(self.head.sources[key]), resets_to)

    @property
    def resets(self) -> list[str]:
        return [key for key in EDITABLE if f"reset-{key}" in self.data]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if not NAME.fullmatch(name):
            raise forms.ValidationError(NAME_RULE)
        if name in self.resolution.heads:
            raise forms.ValidationError("A head has this name already. Edit that one, or choose another name.")
        return name

    def clean(self) -> None:
        changes: Changes = dict(self.instance.changes)
        for key in self.changed_data:
            if key in EDITABLE and key in self.cleaned_data and key not in self.resets:
                self._record(key, changes)
        self.changes = {key: value for key, value in changes.items() if key not in self.resets}
        if not self.changes.get("prompt", self.unedited.prompt) and not self.fields["prompt"].disabled:
            self.add_error("prompt", "A head needs a prompt.")
        super().clean()

    def _record(self, key: str, changes: Changes) -> None:
        try:
            value = FIELDS[key].check(self.cleaned_data[key])
        except Refusal as refusal:
            self.add_error(key, str(refusal))
            return
        below = FIELDS[key].of(self.unedited)
        if set(value) == set(below) if isinstance(value, tuple) else value == below:
            changes.pop(key, None)
        else:
            changes[key] = value
