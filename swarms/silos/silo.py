"""A silo: one data source or workspace of a federated mission."""

from collections.abc import Iterable

import msgspec

from agents.errors import Refusal
from agents.heads.head import Head
from agents.steps import Value
from swarms.models import Mission

OPTION = "silos"
FILE_TOOLS = ("read", "ls", "find", "grep")


class Silo(Value, frozen=True):
    name: str
    kind: str  # for its agents: "SQLite source", "PostgreSQL source" or "folder"
    source: str = ""
    folder: str = ""


def silos_of(mission: Mission) -> dict[str, Silo]:
    """Empty unless the mission is federated."""
    return {silo.name: silo for silo in msgspec.convert(mission.options.get(OPTION, []), list[Silo])}


def pick(names: Iterable[str], silos: dict[str, Silo], head: Head) -> list[Silo]:
    """The silos with exactly these names, if the head can read them all."""
    picked = []
    for name in names:
        if (silo := silos.get(name)) is None:
            raise Refusal(f"{name[:100]!r} is not a silo. Choose from: {', '.join(silos) or 'none'}.")
        if silo.source and not (silo.source in head.data_sources and "sql" in head.tools):
            raise Refusal(
                f"The head {head.name} may not query {silo.source}. It needs the sql tool, "
                f"and {silo.source} among its data sources."
            )
        if silo.folder and "read" not in head.tools:
            raise Refusal(f"The head {head.name} cannot open the files of {name}. Choose one that has the read tool.")
        picked.append(silo)
    return picked
