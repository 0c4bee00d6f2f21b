from django.apps import AppConfig


class InternetConfig(AppConfig):
    name = "agents.internet"
    verbose_name = "Web"

    def ready(self) -> None:
        from agents.internet.tools import fetch_url, web_search
        from agents.tools.catalog import register

        register(fetch_url, web_search)
