"""What `doctor` examines. A warning means that a feature is missing; a failure, that missions cannot run."""

import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from django.conf import settings
from django.db import connection

from agents.errors import Refusal
from agents.heads.resolver import head_problems, project_file, resolve_heads
from agents.llm.errors import ModelError
from agents.llm.probe import check_connection
from agents.providers import default_model, resolve_endpoint
from agents.workspace.shell import bubblewrap
from hydra_site import environment
from hydra_site.database import ensure_migrated
from swarms.models import Worker
from swarms.ops.health import redis_fault

LOW_DISK_BYTES = 2**30
PROGRAMS = {
    "bwrap": "Install bubblewrap to confine the bash tool.",
    "tesseract": "Install tesseract to read scanned pages.",
}
NO_SANDBOX = (
    "It cannot make a sandbox, so staff must approve each command. It needs version 0.7 and user namespaces, "
    "which a container or, as on Ubuntu 24.04, AppArmor may forbid."
)


class Verdict(NamedTuple):
    level: Literal["ok", "warn", "FAIL"]
    subject: str
    text: str


def examine() -> Iterator[Verdict]:
    yield data_folder()
    yield from programs()
    if settings.HYDRA_REDIS_URL:
        fault = redis_fault()
        yield (
            Verdict("FAIL", "Redis", f"{fault} Check HYDRA_REDIS_URL.") if fault else Verdict("ok", "Redis", "Answers.")
        )
    try:
        ensure_migrated()
    except Refusal as refusal:
        yield Verdict("FAIL", "Database", str(refusal))
        return
    yield Verdict("ok", "Database", f"{connection.display_name}, migrated.")
    if connection.vendor == "postgresql" and not environment.text("HYDRA_SECRET_KEY"):
        yield Verdict("warn", "Secret key", "Only this data folder has it. Give every machine one HYDRA_SECRET_KEY.")
    yield workers()
    yield from heads()
    yield from models()


def data_folder() -> Verdict:
    home = settings.HYDRA_HOME
    free = shutil.disk_usage(home).free
    if home.stat().st_mode & 0o077:
        return Verdict("warn", "Data folder", f"Other accounts can open it. Run: chmod 700 {home}")
    return Verdict("warn" if free < LOW_DISK_BYTES else "ok", "Data folder", f"{home}, {free / 2**30:.1f} GB free.")


def programs() -> Iterator[Verdict]:
    for name, advice in PROGRAMS.items():
        path = shutil.which(name)
        if not path:
            yield Verdict("warn", name, f"Not on PATH. {advice}")
        elif name == "bwrap" and not bubblewrap.is_available():
            yield Verdict("warn", name, NO_SANDBOX)
        else:
            yield Verdict("ok", name, path)


def workers() -> Verdict:
    if alive := Worker.objects.alive().count():
        return Verdict("ok", "Workers", f"{alive} running.")
    if settings.HYDRA_REDIS_URL:
        return Verdict("FAIL", "Workers", "None is running. Start one with the `worker` command.")
    return Verdict("ok", "Workers", "None now; `up`, `run` and `map` start their own.")


def heads() -> Iterator[Verdict]:
    yield Verdict("ok", "Heads", f"{len(resolve_heads())} found. Project file: {project_file() or 'none'}")
    for problem in head_problems():
        yield Verdict("warn", "Heads", problem)


def models() -> Iterator[Verdict]:
    """Sends one tiny request to each model that a head uses."""
    names = {head.model for head in resolve_heads().values()} | {default_model()}
    if not default_model():
        yield Verdict(
            "warn", "Model", "No default. Add a provider in the admin, or set OPENAI_API_KEY or ANTHROPIC_API_KEY."
        )
    for name in sorted(names - {""}):
        try:
            yield Verdict("ok", "Model", check_connection(resolve_endpoint(name)))
        except (Refusal, ModelError) as error:
            yield Verdict("FAIL", "Model", f"{name}: {error}")
