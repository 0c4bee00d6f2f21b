from django.apps import AppConfig


class SourcesConfig(AppConfig):
    name = "agents.sources"
    verbose_name = "Data"

    def ready(self) -> None:
        from agents.sources.tool import sql
        from agents.tools.catalog import register

        register(sql)
