from django.apps import AppConfig
from django.db.models.signals import pre_delete


class SwarmsConfig(AppConfig):
    name = "swarms"

    def ready(self) -> None:
        from agents.bundles.cleanup import keep_bundles, remove_unused_bundles
        from agents.tools.catalog import register
        from swarms.engine import deploying, hooks
        from swarms.missions.control import take_steers
        from swarms.missions.deletion import forget_folder, start_erasing
        from swarms.models import Mission

        pre_delete.connect(forget_folder, sender="agents.Workspace")
        register(deploying.deploy, deploying.write_note)
        hooks.PREPARING.append(deploying.teach_spawning)
        hooks.CHECKPOINT.append(take_steers)
        hooks.TIDYING += [start_erasing, remove_unused_bundles]
        keep_bundles(lambda: Mission.objects.exclude(bundle="").values_list("bundle", flat=True))
