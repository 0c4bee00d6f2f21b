from django.apps import AppConfig


class PackagesConfig(AppConfig):
    name = "swarms.packages"

    def ready(self) -> None:
        from agents.tools.catalog import register
        from swarms.engine import hooks
        from swarms.packages import mounting, tools
        from swarms.web import slots

        register(tools.list_registry_agents, tools.onboard_agent)
        hooks.PREPARING.insert(0, mounting.mount_package)  # first, because other hooks read the head's folder
        slots.add(slots.NavItem("Registry", "packages:registry", "package", section="Library", order=10))
