from django.apps import AppConfig

from swarms.web import slots


class OpsConfig(AppConfig):
    name = "swarms.ops"

    def ready(self) -> None:
        slots.add(slots.NavItem("Workers", "workers", "server", "System", order=70, staff_only=True))
