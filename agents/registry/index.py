"""tao.json: what a registry offers, and where to fetch it. All of it is a stranger's text."""

import re
from graphlib import CycleError, TopologicalSorter

import msgspec
from msgspec.structs import replace

from agents.errors import Refusal
from agents.heads.fields import NAME, shown, suggestion
from agents.registry.download import MB, download
from agents.registry.manifest import one_line
from agents.steps import Value

SCHEMA = "tao/registry-index/2"
MAX_INDEX_BYTES = 5 * MB
MAX_PACKAGES = 50  # in one install
TELL = "Ask the registry's maintainer to mend it."


class Requirement(Value, frozen=True):
    name: str


class Entry(Value, frozen=True):
    name: str
    title: str | None = ""
    type: str | None = "agent"
    version: str | float | None = ""
    maturity: str | None = ""
    description: str | None = ""
    path: str = ""
    sha256: str = ""
    requires: tuple[Requirement, ...] = ()

    @property
    def needs(self) -> list[str]:
        return sorted({requirement.name for requirement in self.requires} - {self.name})


class Index(Value, frozen=True):
    agents: tuple[Entry, ...]
    schema: str = SCHEMA
    repository: str | None = ""
    revision: str | None = ""
    url: str = ""

    @property
    def archive_url(self) -> str:
        return f"{(self.repository or '').rstrip('/').removesuffix('.git')}/archive/{self.revision}.tar.gz"

    def with_requirements(self, name: str) -> list[Entry]:
        """A package and all that it needs, with the needed ones first."""
        entries = {entry.name: entry for entry in self.agents}
        graph: dict[str, list[str]] = {}
        wanted = [name]
        while wanted:
            if (current := wanted.pop()) in graph:
                continue
            if not NAME.fullmatch(current):
                raise Refusal(f"{shown(current)} is not a safe name: one has only letters, digits, - and _. {TELL}")
            if current not in entries:
                raise Refusal(f"{name} requires {current}, which the index at {self.url} does not list. {TELL}")
            graph[current] = entries[current].needs
            wanted += graph[current]
            if len(graph) > MAX_PACKAGES:
                raise Refusal(f"{name} requires more than {MAX_PACKAGES} packages. {TELL}")
        try:
            return [entries[each] for each in TopologicalSorter(graph).static_order()]
        except CycleError as error:
            raise Refusal(f"Packages require each other in a cycle: {' → '.join(error.args[1])}. {TELL}") from None


def fetch_index(url: str) -> Index:
    try:
        index = msgspec.json.decode(download(url, "index", MAX_INDEX_BYTES), type=Index)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise Refusal(f"{url} is not a TAO index ({one_line(error, 200)}). Give the address of a tao.json.") from None
    if problem := _problem(index):
        raise Refusal(f"The index at {url} {problem}. Ask its maintainer to rebuild it as {SCHEMA}.")
    return replace(index, url=url)


def _problem(index: Index) -> str:
    if not re.fullmatch("[0-9a-fA-F]{40}", index.revision or ""):
        return "has no 40-hex revision, so its packages are not pinned to a commit"
    if index.schema != SCHEMA:
        return f"has the unknown schema {shown(index.schema)}"
    if not (index.repository or "").startswith(("https://", "http://")):
        return "gives no http(s) repository to fetch from"
    if len({entry.name for entry in index.agents}) < len(index.agents):
        return "lists one name twice"
    return ""


def index_offering(name: str, urls: list[str]) -> Index:
    """The first that lists it. One that is down is not skipped, or a later one could pass off a package as its."""
    known: list[str] = []
    for index in map(fetch_index, urls):
        known += [entry.name for entry in index.agents]
        if name in known:
            return index
    names = list(filter(NAME.fullmatch, known))[:200]
    advice = suggestion(name, names) if names else "Add an index in the admin."
    raise Refusal(f"No index lists a package named {shown(name)}. {advice}")
