from django.apps import AppConfig

from agents.tools.catalog import register


class TablesConfig(AppConfig):
    name = "swarms.tables"

    def ready(self) -> None:
        from swarms.tables.tool import query_results

        register(query_results)
