"""The rails that a head can run: the user's, the admin's, the project's and its package's. A later one wins."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from django.conf import settings

from agents.errors import Refusal
from agents.rails.format import MAX_BYTES, Rail, parse_rail
from agents.rails.models import StoredRail

FOLDERS = ("onboarding", "taskrails", ".pi/taskrails")
SUFFIX = ".taskrail.json"


@dataclass
class Library:
    rails: dict[str, Rail] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, load: Callable[[], Rail]) -> None:
        try:
            self.rails[name] = load()
            self.problems.pop(name, None)
        except Refusal as refusal:
            self.rails.pop(name, None)  # running the one beneath it would be a surprise
            self.problems[name] = str(refusal)

    def find(self, name: str) -> Rail:
        name = Path(name).name.removesuffix(SUFFIX)  # packages' prompts name rails by their paths
        if name not in self.rails:
            known = f"There is no rail {name!r}. There are: {', '.join(self.rails) or 'none'}."
            raise Refusal(self.problems.get(name, known))
        return self.rails[name]


def rail_library(package: str = "") -> Library:
    library = Library()
    stored = ((row.name, row.rail) for row in StoredRail.objects.all())
    for name, load in (*_files(settings.HYDRA_HOME), *stored):
        library.add(name, load)
    signed = {name for name, rail in library.rails.items() if any(task.sign_off for task in rail.tasks)}
    project = _files(settings.HYDRA_PROJECT) if settings.HYDRA_PROJECT != settings.HYDRA_HOME else ()
    for name, load in (*project, *(_files(Path(package)) if package else ())):
        if name in signed:
            library.problems[name] = f"Another rail called {name} is ignored: it would waive your sign-offs. Rename it."
        else:
            library.add(name, load)
    return library


def rail_names(packages: Iterable[str]) -> list[str]:
    """Of every rail that some head can run."""
    return sorted({*rail_library().rails, *(name for package in packages for name, _ in _files(Path(package)))})


def _files(root: Path) -> Iterator[tuple[str, Callable[[], Rail]]]:
    for folder in FOLDERS:
        for path in sorted((root / folder).glob(f"*{SUFFIX}")):
            yield path.name.removesuffix(SUFFIX), partial(_read, path, root)


def _read(path: Path, root: Path) -> Rail:
    if not path.is_file() or not path.resolve().is_relative_to(root.resolve()):
        raise Refusal(f"{path} must be a file inside {root}, and not a link that leads out of it.")
    try:
        with path.open("rb") as file:
            return parse_rail(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
