"""What each agent can reach: a head's sources as a rule, and in a federated mission one silo or none."""

import dataclasses
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from msgspec.structs import replace

from agents.errors import Refusal
from agents.sources.models import sources_named
from agents.sources.tool import SEEING_TABLES, Sources, introduction, sql
from agents.tools.tool import Context, Rank
from agents.workspace.folder import Folder
from swarms.engine.spawning import Spawn
from swarms.findings.values import Target
from swarms.silos.crossing import parent_tools
from swarms.silos.silo import FILE_TOOLS, OPTION, Silo, pick, silos_of

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

Resources = dict[type, object]

INSIDE = f"""\
## Your silo
Your target is a silo, and all that you can reach. If it is a folder, explore it with the file tools, starting from \
".". If it is a source, give `sql` the target's name as the source. {SEEING_TABLES}"""

OUTSIDE = """\
## Silos
This mission's data lies in separate silos: {silos}. You cannot read them. Call `deploy_micro_agents` with their names \
as targets: each micro-agent sees one silo, and reports to you. Ask for all that you need at once. After you have seen \
any result, a person must approve each deployment and message, because your words and notes could carry one silo's \
data into another."""


def offer_sources(setup: "Setup") -> None:
    if OPTION in setup.mission.options or sql.name not in setup.tools:
        return
    if setup.head.data_sources and (sources := sources_named(setup.head.data_sources)):
        setup.resources[Sources] = Sources(sources)
        setup.sections.append(introduction(sources.values()))


def aim_at_silos(spawn: Spawn) -> None:
    if OPTION not in spawn.mission.options:
        return
    if spawn.coordinators:
        raise Refusal("A federated swarm has no coordinators.")
    targets = list(spawn.targets)
    silos = pick((target.name for target in targets), silos_of(spawn.mission), spawn.head)
    spawn.targets = [
        Target(silo.name, target.objective, {"kind": silo.kind}) for silo, target in zip(silos, targets, strict=True)
    ]


def confine(setup: "Setup") -> None:
    """Keep only the tools that are known to be safe, so that one added to Hydra later stays out too."""
    if OPTION not in setup.mission.options:
        return
    silos = silos_of(setup.mission)
    setup.resources.pop(Folder, None)
    if setup.rank is Rank.MICRO:
        _confine_micro_agents(setup, silos)
    else:
        setup.tools = parent_tools(setup, silos)
        setup.sections.append(OUTSIDE.format(silos=", ".join(f"{s.name} ({s.kind})" for s in silos.values())))


def _confine_micro_agents(setup: "Setup", silos: dict[str, Silo]) -> None:
    sources = sources_named(setup.head.data_sources)
    reach: dict[str, Resources] = {}
    allowed = {"report"}
    for silo in silos.values():
        if silo.folder:
            reach[silo.name] = {Folder: Folder(Path(silo.folder), home=settings.HYDRA_HOME)}
            allowed.update(FILE_TOOLS)
        elif source := sources.get(silo.source):
            reach[silo.name] = {Sources: Sources({silo.name: dataclasses.replace(source, in_silo=True)})}
            allowed.add(sql.name)
    # Siblings share one list of tools, which is settled before any of them has a silo.
    setup.tools = {
        name: dataclasses.replace(tool, offered=None) for name, tool in setup.tools.items() if name in allowed
    }
    setup.sections = [INSIDE]
    setup.bind = partial(_bind, reach)


def _bind(reach: dict[str, Resources], context: Context, target: Target) -> Context:
    if target.name not in reach:
        raise Refusal(f"The data source {target.name} is no longer in the admin. Add it again, then retry.")
    return replace(context, resources=reach[target.name])
