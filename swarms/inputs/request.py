from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from swarms.inputs.targets import Pick

if TYPE_CHECKING:
    from django.contrib.auth.models import User


@dataclass(frozen=True, kw_only=True)
class LaunchRequest:
    """What a person asked for, unchecked, whether on the page, in the terminal or through the API."""

    goal: str
    owner: "User | None" = None
    head: str = "general"
    mode: Literal["run", "map"] = "run"

    # The files that agents may read: at most one of these.
    workspace: str = ""  # the name of one that the owner is granted
    upload: str = ""  # the id of one of the owner's
    folder: Path | None = None  # a local folder or zip, so never from the network

    # The targets: at most one of these.
    glob: str = ""
    targets: Sequence[str] = ()  # taken as they are
    pasted: str = ""  # one on each line, or cells copied from a spreadsheet
    list_upload: str = ""  # the id of an upload of one file that lists them
    list_file: Path | None = None  # a local file, so never from the network
    pick: Pick = field(default_factory=Pick)

    fields: Sequence[str] = ()  # each as name:type[:description]
    budget_usd: float | None = None
    budget_tokens: int | None = None
    trial: bool = False
    quorum: int | None = None
    model: str = ""
    idempotency_key: str = ""
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # for the fields of `options.OPTIONS`
