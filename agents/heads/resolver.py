"""The one place where heads are resolved: shipped defaults, heads.d, the user's file, the admin, the project."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from agents.errors import Refusal
from agents.heads.fields import FIELDS, suggestion
from agents.heads.files import home_layers, project_layer, shipped_layer
from agents.heads.files import project_file as project_file
from agents.heads.head import Head
from agents.heads.layers import Layer, Source, merge
from agents.heads.project import Project, vet
from agents.models import HeadEdit, ProjectTrust
from agents.sources.models import DataSource
from agents.tools.catalog import all_tools

HOW_TO_TRUST = "Review and trust it under Heads in the admin, or with the command `heads trust`."

# A feature that writes head files, such as the registry, brings this machine's up to date.
BEFORE_RESOLVING: list[Callable[[], None]] = []


@dataclass(frozen=True, slots=True)
class Resolution:
    files: list[Layer]  # those in HYDRA_HOME
    edits: Layer
    project: Project | None
    unedited: dict[str, Head]  # as they stand below the admin's layer
    heads: dict[str, Head]

    def mistakes(self) -> list[str]:
        layers = [*self.files, *([self.project.asked] if self.project else [])]
        found = [layer.problem for layer in layers if layer.problem]
        found += self._unknown_names(layers)
        if self.project:
            found += [
                f"{self.project.asked.path}: {key}: A project cannot waive approvals, so this is ignored. "
                "Remove it, and set it in the admin or in your own hydra.json."
                for key in self.project.waivers
            ]
        return found

    def _unknown_names(self, layers: list[Layer]) -> Iterator[str]:
        """Such a name grants nothing, and may come to exist, so the rest of its file still applies."""
        if not layers:
            return
        shipped = {tool for changes in shipped_layer().heads.values() for tool in changes["tools"]}
        known = {
            "tools": shipped | {*all_tools()},
            "peers": {*self.heads, *(name for layer in layers for name in layer.heads)},
            "data_sources": {*DataSource.objects.values_list("name", flat=True)},
        }
        for layer in layers:
            for name, changes in layer.heads.items():
                for key, names in known.items():
                    if unknown := [each for each in changes.get(key, ()) if each not in names]:
                        advice = f"Nothing is named {', '.join(unknown)}. {suggestion(unknown[0], sorted(names))}"
                        yield f"{layer.path}: heads.{name}.{FIELDS[key].key}: {advice}"
                if name in self.heads and not self.heads[name].prompt:
                    advice = f'Add "promptFile" or "dir", or name an existing head: {", ".join(shipped_layer().heads)}.'
                    yield f"{layer.path}: heads.{name}: This head has no prompt. {advice}"


def resolve() -> Resolution:
    for refresh in BEFORE_RESOLVING:
        refresh()
    files = home_layers()
    unedited = merge([shipped_layer(), *files])
    edits = Layer(Source.ADMIN, dict(HeadEdit.objects.order_by("name").values_list("name", "changes")))
    heads, project = merge([edits], unedited), None
    if asked := project_layer():
        project = vet(asked, heads, ProjectTrust.objects.filter(fingerprint=asked.fingerprint).exists())
        heads = merge([project.granted], heads)
    return Resolution(files, edits, project, unedited, heads)


def resolve_heads() -> dict[str, Head]:
    return resolve().heads


def resolve_head(name: str) -> Head:
    resolution = resolve()
    if name in resolution.heads:
        return resolution.heads[name]
    if resolution.project and name in resolution.project.asked.heads:
        raise Refusal(f"The head {name!r} is in {resolution.project.asked.path}, which is not trusted. {HOW_TO_TRUST}")
    hint = " A file of heads is wrong: `heads list` says how." if resolution.mistakes() else ""
    raise Refusal(f"No head is named {name!r}. Choose from: {', '.join(resolution.heads)}.{hint}")


def head_problems() -> list[str]:
    """Every way in which a file is not doing what it says."""
    resolution = resolve()
    problems, project = resolution.mistakes(), resolution.project
    if project and project.widenings and not project.trusted:
        withheld = "; ".join(project.widenings)
        problems.append(f"{project.asked.path} is not trusted, so this is withheld: {withheld}. {HOW_TO_TRUST}")
    return problems


def trust_project(fingerprint: str | None = None, user_id: int | None = None) -> Project:
    """Trust the project's file as it is now. `fingerprint` is that of the version which the person was shown."""
    project = resolve().project
    if project is None:
        raise Refusal("This project has no hydra.json. Start Hydra in its folder, or set HYDRA_PROJECT.")
    if project.asked.problem:
        raise Refusal(f"Mend the file before you trust it. {project.asked.problem}")
    if fingerprint not in (None, project.asked.fingerprint):
        raise Refusal("The file changed while you were reading it. Review it again.")
    defaults = {"path": project.asked.path, "by_id": user_id}
    ProjectTrust.objects.get_or_create(fingerprint=project.asked.fingerprint, defaults=defaults)
    return project


def distrust_project() -> None:
    """Withdraw trust from every version of the project's file."""
    ProjectTrust.objects.filter(path=str(project_file())).delete()
