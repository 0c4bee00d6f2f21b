from django.apps import AppConfig

from swarms.web import slots


class WebConfig(AppConfig):
    name = "swarms.web"

    def ready(self) -> None:
        slots.add(
            slots.NavItem("Overview", "overview", "overview", order=10),
            slots.NavItem("Missions", "web:missions", "swarm", order=20),
            slots.NavItem("Admin", "admin:index", "settings", "System", order=90, staff_only=True),
        )
