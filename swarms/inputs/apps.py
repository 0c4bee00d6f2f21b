from django.apps import AppConfig

from swarms.web import slots


class InputsConfig(AppConfig):
    name = "swarms.inputs"

    def ready(self) -> None:
        from agents.bundles.cleanup import keep_bundles
        from swarms.inputs.uploads import bundles_in_use

        keep_bundles(bundles_in_use)
        slots.add(slots.NavItem("New mission", "inputs:launch", "plus", order=30))
