"""The form field for each field of a head."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.text import Truncator
from msgspec import inspect

from agents.heads.fields import HeadField
from agents.tools.catalog import all_tools
from agents.tools.tool import Rank, Tool

ABSENT = "Not available right now"


class Prose(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(initial), data)


def input_for(field: HeadField, choices: list[Any] | None) -> forms.Field:
    # With the initial value in the page, a file that changes while the form is open is not taken for an edit.
    common: dict[str, Any] = {"label": field.label, "help_text": field.help, "show_hidden_initial": True}
    if choices is not None:
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, required=False, **common)
    match inspect.type_info(field.type):
        case inspect.LiteralType(values=values):
            return forms.ChoiceField(choices=[(value, str(value).capitalize()) for value in values], **common)
        case inspect.IntType(ge=least, le=most):
            return forms.IntegerField(min_value=least, max_value=most, **common)
        case inspect.BoolType():
            return forms.BooleanField(required=False, **common)
        case inspect.UnionType():
            return forms.FloatField(required=False, **common)
    widget = forms.Textarea({"rows": 14}) if field.name == "prompt" else forms.TextInput()
    return Prose(widget=widget, required=False, **common)


def tool_choices(named: Iterable[str]) -> list[Any]:
    """Every registered tool, in groups, and whichever of `named` is not registered now."""
    tools = all_tools()
    groups: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name, tool in sorted(tools.items(), key=lambda item: ("__" in item[0], item[1].rank, item[1].level != "read")):
        level = tool.level if isinstance(tool.level, str) else "varies"
        summary = Truncator(tool.spec.description.partition(". ")[0].rstrip(".")).chars(140)
        label = format_html(
            '<code>{}</code> <span class="badge {}">{}</span> <small>{}</small>', name, level, level, summary
        )
        groups[_group(tool)].append((name, label))
    for name in sorted(set(named) - tools.keys()):
        groups[ABSENT].append((name, format_html("<code>{}</code>", name)))
    return list(groups.items())


def _group(tool: Tool[Any]) -> str:
    server, is_mcp, _ = tool.name.partition("__")
    if is_mcp:
        return f"MCP server {server}"
    if tool.level in ("read", "propose") and tool.rank > Rank.MICRO:
        return "Coordinating"
    return "Looking" if tool.level == "read" else "Changing"
