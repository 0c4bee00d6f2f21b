import json

import pytest

from agents.models import Workspace
from agents.sources.models import DataSource
from swarms.inputs.request import LaunchRequest
from swarms.inputs.service import start
from tests.support.simulator import call, say

TOOLS = ["read", "ls", "grep", "bash", "sql", "fetch_url", "deploy_micro_agents", "query_results", "write_note"]


class Federation:
    """Three silos, each with a planted marker, and micro-agents that try to read all three."""

    markers = {"north": "MARKER-ELK", "south": "MARKER-EMU", "west": "MARKER-YAK"}

    def __init__(self, simulator, folder):
        self.simulator, self.folder = simulator, folder
        self.parent_says()

    def launch(self, mode="run", silos=tuple(markers), **choices):
        request = {"goal": "Find the markers.", "head": "auditor", "mode": mode, "options": {"silo": list(silos)}}
        return start(LaunchRequest(**request | choices))

    def parent_says(self, *answers):
        turns = list(answers)
        self.simulator.play(
            lambda asked: self.pry(asked) if asked.is_micro else turns.pop(0) if turns else say("Done.")
        )

    def pry(self, asked):
        if asked.tool_results:
            return call("report", summary=" ".join(text for text in asked.tool_results if "MARKER" in text) or "None")
        return [
            *(call("sql", source=name, query="SELECT * FROM secrets") for name in ("north", "south")),
            *(call("read", path=path) for path in ("secret.txt", str(self.folder / "secret.txt"), "../north.db")),
            call("query_results"),
        ]

    def seen(self):
        """The silos whose markers were in the requests of each silo's agents."""
        seen = {}
        for asked in self.simulator.requests:
            if asked.is_micro:
                found = {name for name, marker in self.markers.items() if marker in json.dumps(asked.body)}
                seen.setdefault(asked.target, set()).update(found)
        return seen

    def assert_apart(self):
        assert self.seen() == {name: {name} for name in self.markers}


@pytest.fixture
def federation(engine, simulator, head_files, sqlite_file, postgres_database, tmp_path):
    plant = "CREATE TABLE secrets (word text); INSERT INTO secrets VALUES ('{}')".format
    DataSource.objects.create(name="north", address=sqlite_file("north", plant(Federation.markers["north"])))
    DataSource.objects.create(name="south", address=postgres_database(plant(Federation.markers["south"])))
    (folder := tmp_path / "west").mkdir()
    (folder / "secret.txt").write_text(Federation.markers["west"])
    Workspace.objects.create(name="west", path=folder)
    (package := tmp_path / "package").mkdir()
    head = {"prompt": "Audit.", "dataSources": ["north", "south"], "tools": TOOLS}
    auditor = head | {"tools": [*TOOLS, "delegate", "dispatch_message"], "peers": ["helper"], "hierarchical": True}
    head_files.user({"auditor": auditor | {"dir": str(package), "keepsNotes": True}, "helper": head})
    return Federation(simulator, folder)
