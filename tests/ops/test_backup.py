"""The steps in docs/fleet.md bring back missions, uploads and stored keys on a new machine."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

STORE = """
import io
from agents.bundles.store import store_bundle
from agents.models import Provider
from swarms.missions.launch import Launch, launch
Provider.objects.create(name="mine", preset="openai", api_key="the key", base_url="http://127.0.0.1/v1")
launch(Launch("the goal", model="mine/m", bundle=store_bundle([("a.txt", io.BytesIO(b"the upload"))])))
"""
RECALL = """
from agents.bundles.store import bundle_folder
from agents.models import Provider
from swarms.models import Mission
mission = Mission.objects.get()
print(mission.goal, (bundle_folder(mission.bundle) / "a.txt").read_text(), Provider.objects.get().api_key.reveal())
"""


def test_sqlite_is_copied_while_it_is_in_use(hydra, tmp_path):
    with closing(sqlite3.connect(hydra.home / "hydra.sqlite3")) as live:
        live.execute("SELECT 1 FROM auth_user")  # an open reader keeps new rows in the write-ahead log
        hydra.python(STORE)
        live.execute("VACUUM INTO ?", [str(tmp_path / "hydra.sqlite3")])
    shutil.copy(hydra.home / "secret.key", tmp_path)
    assert hydra.python(RECALL, HYDRA_HOME=tmp_path) == "the goal the upload the key"


def test_postgresql_is_dumped_and_restored(fleet, postgres_server, tmp_path):
    fleet.python(STORE)
    dump, empty = tmp_path / "hydra.dump", postgres_server.new_database()
    pg_dump, pg_restore = (postgres_server.command[0].with_name(name) for name in ("pg_dump", "pg_restore"))
    subprocess.run([pg_dump, "--format=custom", "--file", dump, fleet.env["HYDRA_DATABASE_URL"]], check=True)
    subprocess.run([pg_restore, "--no-owner", "--dbname", empty, dump], check=True)
    restored = fleet.python(RECALL, HYDRA_HOME=tmp_path / "new", HYDRA_DATABASE_URL=empty)
    assert restored == "the goal the upload the key"
