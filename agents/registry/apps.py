from django.apps import AppConfig


class RegistryConfig(AppConfig):
    name = "agents.registry"

    def ready(self) -> None:
        from agents.bundles.cleanup import keep_bundles
        from agents.heads.resolver import BEFORE_RESOLVING
        from agents.registry.installed import sync_packages
        from agents.registry.models import Package

        keep_bundles(lambda: Package.objects.values_list("bundle", flat=True))
        BEFORE_RESOLVING.append(sync_packages)
