"""Whether a head's tools can get at its targets."""

from collections.abc import Iterable, Iterator

from agents.documents.formats import unreadable_reason
from agents.errors import Refusal
from agents.tools.catalog import tools_named
from agents.workspace.folder import Folder
from swarms.findings.values import Target
from swarms.inputs.options import OPTIONS
from swarms.inputs.service import Plan
from swarms.inputs.targets import Skipped
from swarms.inputs.workload import file_of


def reach_warnings(plan: Plan) -> Iterator[str]:
    head, kinds = plan.head, plan.found.workload.kinds
    needs = {
        "read": "file" in kinds and "open files",
        "fetch_url": "url" in kinds and "open web pages",
        "deploy_micro_agents": kinds and plan.launch.mode == "run" and "work through a list of targets",
    }
    tools = tools_named(head.tools)
    for tool, ability in needs.items():
        if ability and tool not in tools:
            yield f"The head {head.name} cannot {ability}. Choose one that has the {tool} tool."
    if "file" in kinds and not plan.files.folder:
        yield "Some targets are files, but the mission has none to read. Choose a workspace, or upload them."
    has_data = plan.files.folder or "silos" in plan.launch.options
    if kinds == {"text"} and not has_data and not tools.keys() & {"web_search", "fetch_url", "sql"}:
        yield f"The head {head.name} has no files and no web access, so it can use only each row and what it knows."
    for option in OPTIONS:
        yield from option.warnings(plan)


def unreadable(targets: Iterable[Target], folder: Folder) -> Iterator[Skipped]:
    for target in targets:
        if file := file_of(target):
            try:
                why = unreadable_reason(folder.resolve(file))
            except Refusal as refusal:
                why = str(refusal)
            if why:
                yield Skipped(file, why)
