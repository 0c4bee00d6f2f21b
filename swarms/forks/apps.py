from django.apps import AppConfig

from swarms.web import slots


class ForksConfig(AppConfig):
    name = "swarms.forks"

    def ready(self) -> None:
        slots.add(
            slots.StepAction("Fork", "forks:fork", icon="fork", opens="dialog"),
            slots.Panel("Family", "forks:family", refresh_on=("fork", "mission"), order=70),
        )
