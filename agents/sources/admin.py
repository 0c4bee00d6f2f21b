from collections.abc import Iterable
from contextlib import closing
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest

from agents.admin.secrets import SecretsAdmin, SecretsForm
from agents.admin.superuser import SuperuserOnly
from agents.errors import Refusal
from agents.sources.models import DataSource
from agents.sources.pool import connect
from agents.sources.source import SECONDS


class DataSourceForm(SecretsForm):
    destination_fields = ("address",)


@admin.register(DataSource)
class DataSourceAdmin(SuperuserOnly, SecretsAdmin):
    form = DataSourceForm
    actions = ["test_connection"]
    list_display = ["name", "kind", "address", "description"]

    @admin.display(description="kind")
    def kind(self, row: DataSource) -> str:
        return row.source.dialect

    @admin.action(description="Test connection")
    def test_connection(self, request: HttpRequest, rows: Iterable[DataSource]) -> None:
        for row in rows:
            try:
                with closing(connect(row.source)) as connection:
                    _, *tables = connection.rows(connection.TABLES, SECONDS)
            except Refusal as refusal:
                messages.error(request, f"The test of {row} failed. {refusal}")
            else:
                messages.success(request, f"The test of {row} passed. Tables and views to read: {len(tables):,}.")

    def save_model(self, request: HttpRequest, obj: DataSource, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        # After the commit, or a slow server would hold SQLite's write lock.
        transaction.on_commit(lambda: self.test_connection(request, [obj]))
