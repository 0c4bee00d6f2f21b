"""Runs the suite on PostgreSQL. `tests.support.services` starts the server and fills in its port."""

from tests.settings import *  # noqa: F403

DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "hydra", "USER": "hydra"}}
