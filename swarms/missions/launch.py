"""Starting a mission. Pages, the API and commands all come through here."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import IntegrityError, transaction
from msgspec.structs import replace

from agents.errors import Refusal
from agents.heads.head import Head
from agents.heads.resolver import resolve_head
from agents.models import Workspace
from agents.providers import default_model, resolve_endpoint
from agents.steps import Step, UserMessage
from swarms.engine import bulk, hooks, jobs, prompts
from swarms.engine.batch import store_steps
from swarms.engine.events import emit
from swarms.engine.spawning import TARGET_COLUMNS, Spawn, spawn_swarm, target_rows
from swarms.engine.transactions import locked
from swarms.findings.text import storable
from swarms.findings.values import Field, Target
from swarms.models import Budget, Job, ListedTarget, Mission, Run
from swarms.models.mission import DEFAULT_BUDGET_TOKENS, DEFAULT_BUDGET_USD

if TYPE_CHECKING:
    from django.contrib.auth.models import User

MAX_TEXT = 100_000  # characters in a goal or a message


@dataclass(frozen=True)
class Launch:
    goal: str
    owner: "User | None" = None  # None from the terminal, whose missions staff can see
    head: str | Head = "general"
    mode: str = "run"  # run: the parent decides; map: one swarm, no parent model; or a feature's job kind
    workspace: Workspace | None = None
    folder: Path | None = None  # for trusted callers only: no grant is checked
    bundle: str = ""
    targets: Iterable[Target] = ()
    fields: Sequence[Field] = ()
    budget_usd: float | None = None
    budget_tokens: int | None = None
    shared_budget: Budget | None = None
    trial: bool = False
    quorum: int | None = None
    model: str = ""  # for this mission, in place of the head's
    history: Sequence[Step] = ()  # the parent's first steps, in place of a brief made from the goal
    idempotency_key: str = ""
    options: dict[str, Any] = field(default_factory=dict)


def launch(request: Launch) -> Mission:
    earlier = Mission.objects.filter(owner=request.owner, idempotency_key=request.idempotency_key)
    if request.idempotency_key and (mission := earlier.first()):
        return mission
    mission = _draft(request)
    try:
        with transaction.atomic():
            mission.budget = request.shared_budget or _new_budget(request)
            mission.save(force_insert=True)
            with locked(mission.pk):
                _begin(mission, request)
    except IntegrityError:
        if not request.idempotency_key:
            raise
        return earlier.get()  # the same launch, sent twice at once
    return mission


def with_model(head: Head, model: str = "") -> Head:
    """The head with its model settled, so that the mission keeps it whatever becomes of the default."""
    head = replace(head, model=model, micro_model="") if model else replace(head, model=head.model or default_model())
    if not head.model:
        raise Refusal("No model is connected. Set OPENAI_API_KEY or ANTHROPIC_API_KEY, or add a provider in the admin.")
    for name in filter(None, (head.model, head.micro_model)):
        resolve_endpoint(name)
    return head


def checked_text(text: str, what: str) -> str:
    if not text.strip():
        raise Refusal(f"The {what} is empty. Say what you want done.")
    if len(text) > MAX_TEXT:
        raise Refusal(f"The {what} is longer than {MAX_TEXT:,} characters. Put long material in a file instead.")
    return storable(text.strip())


def checked_limit(amount: float) -> float:
    if not (math.isfinite(amount) and 0 < amount < 1e15):
        raise Refusal("A budget must be a number above zero.")
    return amount


def check_grant(workspace: Workspace | None, owner: "User | None") -> None:
    if workspace and not Workspace.objects.granted_to(owner).filter(pk=workspace.pk).exists():
        raise Refusal(f"You may not use the workspace {workspace}. Ask staff to grant it to you.")


def _draft(request: Launch) -> Mission:
    workspace, owner = request.workspace, request.owner
    check_grant(workspace, owner)
    if request.folder and not request.folder.is_dir():
        raise Refusal(f"The workspace {request.folder} is not a folder.")
    if len(request.idempotency_key) > 200:
        raise Refusal("An idempotency key has at most 200 characters.")
    head = with_model(resolve_head(request.head) if isinstance(request.head, str) else request.head, request.model)
    choices = {"trial": request.trial, "quorum": request.quorum}
    return Mission(
        owner=owner,
        idempotency_key=request.idempotency_key,
        mode=request.mode,
        goal=checked_text(request.goal, "goal"),
        head_name=head.name,
        head_snapshot=msgspec.to_builtins(head),
        field_specs=msgspec.to_builtins(request.fields),
        options=request.options | {name: choice for name, choice in choices.items() if choice},
        workspace=workspace,
        folder=workspace.path if workspace else str(request.folder.resolve()) if request.folder else "",
        bundle=request.bundle,
    )


def _new_budget(request: Launch) -> Budget:
    usd = DEFAULT_BUDGET_USD if request.budget_usd is None else checked_limit(request.budget_usd)
    tokens = (
        DEFAULT_BUDGET_TOKENS * usd / DEFAULT_BUDGET_USD if request.budget_tokens is None else request.budget_tokens
    )
    return Budget.objects.create(limit_usd=usd, limit_tokens=int(checked_limit(tokens)))


def _begin(mission: Mission, request: Launch) -> None:
    for adjust in hooks.LAUNCHING:
        adjust(mission)
    mission.save(update_fields=["head_snapshot", "options"])
    vars(mission).pop("head", None)  # a hook may have changed the snapshot
    Run.objects.create(id=mission.pk, mission=mission, role=Run.Role.PARENT)
    emit(mission.pk, "mission", status=mission.status, error="", paused_for="")
    if request.mode == "map":
        Job.objects.create(mission=mission, kind="map", key=mission.pk, state=Job.State.WAITING)
        spawn = Spawn(mission, mission.pk, mission.pk, mission.head, mission.goal, request.targets, request.fields)
        spawn.quorum = request.quorum
        spawn_swarm(spawn)
        return
    rows = ((mission.pk, *row) for row in target_rows(request.targets))
    listed = bulk.insert(ListedTarget, ("mission_id", *TARGET_COLUMNS), rows)
    if request.mode == "run":
        examples = list(mission.listed_targets.values_list("target", flat=True)[:3]) if listed else []
        brief = prompts.mission_brief(mission.goal, request.fields, listed, examples)
        store_steps(mission.pk, request.history or [UserMessage(brief)])
    jobs.enqueue(mission.pk, request.mode, mission.pk)
