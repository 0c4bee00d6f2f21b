MIGRATE = """
from django.db import connection
from hydra_site.database import ensure_migrated, pending_migrations
ensure_migrated()
assert not pending_migrations()
"""


def migrate_three_at_once(installation, **env):
    for process in [installation.start("shell", "--command", MIGRATE, **env) for _ in range(3)]:
        assert process.wait() == 0, process.err
    assert installation.run("migrate", "--check", **env).returncode == 0


def test_processes_that_start_together_migrate_sqlite_once(new_hydra):
    migrate_three_at_once(new_hydra)


def test_processes_that_start_together_migrate_postgresql_once(new_hydra, postgres_server):
    migrate_three_at_once(new_hydra, HYDRA_DATABASE_URL=postgres_server.new_database())


def test_postgresql_ends_a_frozen_transaction(fleet):
    setting = "connection.cursor().execute('SHOW idle_in_transaction_session_timeout').fetchone()[0]"
    assert fleet.python(f"{MIGRATE}print({setting})") == "5s"
