import asyncio
from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest

from agents.admin.base import ModelAdmin
from agents.admin.secrets import SecretsAdmin, SecretsForm
from agents.admin.superuser import SuperuserOnly
from agents.errors import Refusal
from agents.internet.models import PrivateNetwork, SearchService


class SearchServiceForm(SecretsForm):
    destination_fields = ("kind", "address")


@admin.register(SearchService)
class SearchServiceAdmin(SuperuserOnly, SecretsAdmin):
    form = SearchServiceForm
    actions = ["test_search"]
    list_display = ["kind", "endpoint", "per_minute", "state"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SearchService]:
        older = SearchService.objects.filter(enabled=True, pk__lt=OuterRef("pk"))
        return SearchService.objects.annotate(is_spare=Exists(older))

    @admin.display(description="state")
    def state(self, row: Any) -> str:
        return "Off" if not row.enabled else "Unused: an older one is enabled" if row.is_spare else "In use"

    @admin.action(description="Test search")
    def test_search(self, request: HttpRequest, rows: Iterable[SearchService]) -> None:
        from agents.internet.search import search

        for row in rows:
            try:
                hits = asyncio.run(search(row, "hydra", []))
            except Refusal as refusal:
                messages.error(request, f"The test failed. {refusal}")
            else:
                level = messages.SUCCESS if hits else messages.WARNING
                messages.add_message(request, level, f"{row} answered. Results for “hydra”: {len(hits)}.")

    def save_model(self, request: HttpRequest, obj: SearchService, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        transaction.on_commit(lambda: self.test_search(request, [obj] if obj.enabled else []))


@admin.register(PrivateNetwork)
class PrivateNetworkAdmin(SuperuserOnly, ModelAdmin):
    list_display = ["network", "note"]
