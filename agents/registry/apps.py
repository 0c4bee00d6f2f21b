from django.apps import AppConfig


class RegistryConfig(AppConfig):
    name = "agents.registry"

    def ready(self) -> None:
        from agents.bundles.cleanup import keep_bundles
        from agents.registry.models import Package

        keep_bundles(lambda: Package.objects.values_list("bundle", flat=True))
