"""From a launch request to a mission. `preview.py` shows the same plan without starting it."""

from dataclasses import dataclass, replace

from agents.bundles.store import copy_bundle
from agents.errors import Refusal
from agents.heads.head import Head
from agents.heads.resolver import resolve_head
from swarms.engine.spawning import MAX_TARGETS
from swarms.findings.fields import parse_fields
from swarms.inputs.options import apply_options
from swarms.inputs.request import LaunchRequest
from swarms.inputs.sources import UNMATCHED, Files, existing, find_files, find_targets
from swarms.inputs.targets import TargetList
from swarms.missions.launch import Launch, checked_limit, launch, with_model
from swarms.models import Mission


@dataclass(frozen=True)
class Plan:
    launch: Launch
    head: Head  # with its model settled
    files: Files
    found: TargetList


def start(request: LaunchRequest) -> Mission:
    # A repeated launch finds its mission even if the upload has expired since.
    earlier = Mission.objects.filter(owner=request.owner, idempotency_key=request.idempotency_key)
    return (earlier.first() if request.idempotency_key else None) or start_plan(plan(request))


def start_plan(planned: Plan) -> Mission:
    bundle = planned.launch.bundle
    return launch(replace(planned.launch, bundle=bundle and copy_bundle(bundle)))  # it may write in its folder


def plan(request: LaunchRequest) -> Plan:
    files = find_files(request)
    return plan_with(request, files, find_targets(request, files))


def plan_with(request: LaunchRequest, files: Files, found: TargetList | None) -> Plan:
    if found and not found.targets:
        raise Refusal(found.question or nothing_found(request, files, found))
    if request.quorum is not None and not 0 < request.quorum <= MAX_TARGETS:
        raise Refusal(f"A quorum is a number of targets, from 1 to {MAX_TARGETS:,}.")
    for limit in (request.budget_usd, request.budget_tokens):
        if limit is not None:
            checked_limit(limit)
    head = resolve_head(request.head)
    wanted = Launch(
        goal=request.goal,
        owner=request.owner,
        head=head,
        mode=request.mode,
        workspace=files.workspace,
        folder=None if files.bundle else request.folder,
        bundle=files.bundle,
        targets=found.targets if found else [],
        fields=parse_fields(request.fields),
        budget_usd=request.budget_usd,
        budget_tokens=request.budget_tokens,
        trial=request.trial,
        quorum=request.quorum,
        model=request.model,
        idempotency_key=request.idempotency_key,
    )
    wanted = apply_options(wanted, request.options)
    found = found or TargetList(list(wanted.targets))  # an option may bring targets of its own
    if wanted.mode == "map" and not found.targets:
        raise Refusal("There are no targets yet. Give files, a spreadsheet or a list (--glob or --targets).")
    return Plan(wanted, with_model(head, wanted.model), files, found)


def nothing_found(request: LaunchRequest, files: Files, found: TargetList) -> str:
    skipped = [entry for entry in found.skipped if entry.why != UNMATCHED]
    why = f" {skipped[-1].what} was skipped: {skipped[-1].why}." if skipped else ""
    if not request.glob:
        return f"The list has no targets. Put one on each row.{why}"
    where = f" in {request.folder.resolve()}" if request.folder else ""
    if not why and files.folder and (place := existing(request.glob, files.folder)) and place.is_folder:
        why = f" It is a folder: for the files in it, write {request.glob}/**"
    return f"No file matches {request.glob}{where}.{why or ' A * stays in one folder, and **/*.pdf looks in all.'}"
