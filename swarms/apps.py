from django.apps import AppConfig


class SwarmsConfig(AppConfig):
    name = "swarms"

    def ready(self) -> None:
        from agents.bundles.cleanup import keep_bundles
        from agents.tools.catalog import register
        from swarms.engine import deploying, hooks
        from swarms.missions.control import take_steers
        from swarms.models import Mission

        register(deploying.deploy, deploying.write_note)
        hooks.PREPARING.append(deploying.teach_spawning)
        hooks.CHECKPOINT.append(take_steers)
        keep_bundles(lambda: Mission.objects.exclude(bundle="").values_list("bundle", flat=True))
