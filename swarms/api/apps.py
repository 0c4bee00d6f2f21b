from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "swarms.api"

    def ready(self) -> None:
        from swarms.web import slots

        slots.add(slots.NavItem("API tokens", "api:tokens", "key", order=70, section="System"))
