from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection

from agents.errors import Refusal

MIGRATION_LOCK = int.from_bytes(b"hydra")


def ensure_migrated() -> None:
    """Brings the database up to date. It costs two queries if it already is, and processes may call it at once."""
    try:
        # SQLite's first connection switches the file to WAL, which fails at once if another is doing the same.
        if (connection.vendor != "sqlite" or connection.connection is not None) and not pending_migrations():
            return
        with migration_lock():
            if pending_migrations():
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    except OperationalError as error:
        where = "HYDRA_HOME" if connection.vendor == "sqlite" else "HYDRA_DATABASE_URL"
        raise Refusal(f"The database cannot be used: {' '.join(str(error).split())} (check {where}).") from error


def pending_migrations() -> set[tuple[str, str]]:
    """Goes by file names, because Django's own loader imports every migration."""
    shipped = {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/[0-9]*.py")
    }
    with connection.cursor() as cursor:
        if "django_migrations" not in connection.introspection.table_names(cursor):
            return shipped
        cursor.execute("SELECT app, name FROM django_migrations")
        return shipped - set(cursor.fetchall())


@contextmanager
def migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        from filelock import FileLock

        with FileLock(settings.HYDRA_HOME / "migrate.lock"):
            Path(connection.settings_dict["NAME"]).touch(0o600)  # private even in a folder that is not
            yield
        return
    try:
        with connection.cursor() as cursor:
            cursor.execute("SET idle_in_transaction_session_timeout = 0")
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        yield
    finally:
        connection.close()  # drops the lock and the setting
