from django.apps import AppConfig


class RegistryConfig(AppConfig):
    name = "agents.registry"

    def ready(self) -> None:
        from agents.bundles.cleanup import keep_bundles
        from agents.heads.resolver import BEFORE_RESOLVING
        from agents.registry.installed import sync_packages
        from agents.registry.models import Package

        def follow_database() -> None:
            sync_packages()  # it logs a package that fails, which must not take the other heads with it

        keep_bundles(lambda: Package.objects.values_list("bundle", flat=True))
        BEFORE_RESOLVING.append(follow_database)
