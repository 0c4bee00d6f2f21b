from django.apps import AppConfig


class ChecklistsConfig(AppConfig):
    name = "swarms.checklists"

    def ready(self) -> None:
        from agents.tools.catalog import register
        from swarms.checklists import guiding, option, tools
        from swarms.engine import hooks
        from swarms.inputs import options
        from swarms.web import slots

        register(tools.start_rail)
        options.register(option.RailChoice)
        hooks.PREPARING.append(guiding.offer_rails)
        hooks.CHECKPOINT.append(guiding.next_task)
        hooks.SHORTFALLS.append(guiding.unfinished_rail)
        slots.add(slots.Panel("Checklist", "checklists:panel", refresh_on=("step", "mission"), order=10))
