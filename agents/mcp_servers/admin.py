import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from agents.admin.base import ModelForm, StackedInline
from agents.admin.secrets import SecretsAdmin, SecretsForm
from agents.admin.superuser import SuperuserOnly
from agents.errors import Refusal
from agents.mcp_servers import hub
from agents.mcp_servers.models import McpServer, McpTool, digest_of


class ServerForm(SecretsForm):
    destination_fields = ("command", "url")


class ToolForm(ModelForm):
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["seen"] = digest_of(self.instance.definition)

    def clean_level(self) -> str:
        level: str = self.cleaned_data["level"]
        if level == McpTool.Level.READ and self["seen"].data != self.initial["seen"]:
            raise forms.ValidationError("The tool has changed since this page was loaded. Load it anew, and read it.")
        return level


class ToolInline(StackedInline):
    model = McpTool
    form = ToolForm
    fields = [("described", "level"), "seen"]
    readonly_fields = ["described"]
    extra = max_num = 0
    can_delete = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[McpTool]:
        return McpTool.objects.filter(listed=True).select_related("server")

    @admin.display(description="The server says")
    def described(self, tool: McpTool) -> str:
        if not tool.definition:  # the blank form that Django renders as a template
            return ""
        return format_html(
            "{}<details><summary>Definition</summary><pre>{}</pre></details>",
            tool.details["description"],
            json.dumps(tool.details, indent=2),
        )


@admin.register(McpServer)
class McpServerAdmin(SuperuserOnly, SecretsAdmin):
    form = ServerForm
    actions = ["list_tools"]
    list_display = ["name", "reached_by", "tool_count"]

    def get_inlines(self, request: HttpRequest, obj: McpServer | None = None) -> list[Any]:
        return [ToolInline] if obj else []

    def get_queryset(self, request: HttpRequest) -> QuerySet[McpServer]:
        listed = Q(tools__listed=True)
        counts = {"listed": Count("tools", listed), "read_only": Count("tools", listed & Q(tools__level="read"))}
        return McpServer.objects.annotate(**counts).order_by("name")

    @admin.display(description="command or URL")
    def reached_by(self, server: McpServer) -> str:
        return server.command or server.url

    @admin.display(description="tools")
    def tool_count(self, server: Any) -> str:
        return f"{server.listed} ({server.read_only} read-only)"

    @admin.action(description="List tools")
    def list_tools(self, request: HttpRequest, servers: Iterable[McpServer]) -> None:
        for server in servers:
            try:
                hub.list_tools(server)
            except Refusal as refusal:
                messages.error(request, f"{server} did not list its tools. {refusal}")
            else:
                count = server.tools.filter(listed=True).count()
                messages.success(request, f"Tools listed by {server}: {count}. Open it to mark those that only read.")

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if set(form.destination_fields) & set(form.changed_data):
            form.instance.tools.all().distrust()  # the marks were for another server's tools
        if set(form.changed_data) - {"name"}:
            # After the commit, because the connection reads the stored row.
            transaction.on_commit(lambda: self.list_tools(request, [form.instance]))
