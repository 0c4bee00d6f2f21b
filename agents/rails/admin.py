from typing import Any

from django.contrib import admin, messages
from django.db import models
from django.forms import Textarea
from django.http import HttpRequest, HttpResponse

from agents.admin.base import ModelAdmin
from agents.rails.library import rail_library
from agents.rails.models import StoredRail


@admin.register(StoredRail)
class RailAdmin(ModelAdmin):
    formfield_overrides = {models.TextField: {"widget": Textarea({"rows": 24, "cols": 100, "spellcheck": "false"})}}

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        for problem in rail_library().problems.values():
            messages.warning(request, problem)
        return super().changelist_view(request, extra_context)
