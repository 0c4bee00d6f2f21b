from django.apps import AppConfig

from swarms.engine import hooks
from swarms.web import slots


class OpsConfig(AppConfig):
    name = "swarms.ops"

    def ready(self) -> None:
        from swarms.missions.deletion import start_erasing

        hooks.TIDYING.append(start_erasing)
        slots.add(slots.NavItem("Workers", "workers", "server", "System", order=70, staff_only=True))
