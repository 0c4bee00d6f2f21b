from django.apps import AppConfig


class SilosConfig(AppConfig):
    name = "swarms.silos"

    def ready(self) -> None:
        from swarms.engine import hooks
        from swarms.inputs import options
        from swarms.silos import launching, walls

        options.register(launching.Federation)
        hooks.LAUNCHING.append(launching.admit)
        hooks.REOPENING.append(launching.admit)
        hooks.SPAWNING.append(walls.aim_at_silos)
        hooks.PREPARING.extend([walls.offer_sources, walls.confine])
