from pathlib import Path

from django.contrib import admin
from django.db.models import ManyToManyField, QuerySet
from django.forms import CheckboxSelectMultiple
from django.http import HttpRequest

from agents.admin.base import ModelAdmin
from agents.models import Workspace
from agents.models.workspace import folder_problem


class WorkspaceAdmin(ModelAdmin):
    list_display = ["name", "path", "granted_to", "state"]
    formfield_overrides = {ManyToManyField: {"widget": CheckboxSelectMultiple}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Workspace]:
        return super().get_queryset(request).prefetch_related("users")

    @admin.display(description="granted to")
    def granted_to(self, workspace: Workspace) -> str:
        return ", ".join(["Staff", *sorted(user.get_username() for user in workspace.users.all())])

    @admin.display(description="state")
    def state(self, workspace: Workspace) -> str:
        return folder_problem(Path(workspace.path)) or "Ready"
