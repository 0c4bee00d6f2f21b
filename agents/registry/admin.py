from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from agents.admin.base import ModelAdmin
from agents.registry import models


@admin.register(models.IndexAddress)
class IndexAdmin(ModelAdmin):
    """The public index is always listed, so that it can be turned off."""

    list_display = ["url", "enabled"]
    actions = None

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        models.IndexAddress.objects.get_or_create(url=models.PUBLIC_INDEX)
        return super().changelist_view(request, {"title": "Indexes"})

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["url"] if _is_public(obj) else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not _is_public(obj) and super().has_delete_permission(request, obj)


def _is_public(address: models.IndexAddress | None) -> bool:
    return address is not None and address.url == models.PUBLIC_INDEX
