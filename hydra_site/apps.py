from django.apps import AppConfig
from django.db.backends.sqlite3.base import DatabaseWrapper


class SiteConfig(AppConfig):
    name = "hydra_site"

    def ready(self) -> None:
        # Django would test for this on each request's connection, in a transaction that waits for the write lock.
        DatabaseWrapper.features_class.supports_json_field = True  # type: ignore[method-assign, assignment]
