"""From team.yaml and its rail to a graph of steps. The same files always give the same graph, or the same refusal."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypeVar, cast, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from agents.bundles.paths import safe_path
from agents.errors import Refusal
from agents.heads.fields import NAME, NAME_RULE
from agents.heads.head import Authority
from agents.rails.format import Task, Text, parse_rail
from agents.registry.manifest import authority_of, manifest_in, one_line
from agents.workspace.globs import Glob
from swarms.findings.fields import parse_fields
from swarms.findings.text import quoted, storable
from swarms.tables.filters import parse_filter
from swarms.teams.caveats import caveats_of
from swarms.teams.graph import FailurePolicy, Member, Source, Step, Team, ancestry, loose_ends

MANIFEST, DOCTRINE = "team.yaml", "SYSTEM.md"
MAX_DOCTRINE = 50_000
MAX_MEMBERS = 50
NO_CHANGES = Authority(mutate="prohibited")
NO_MUTATION = re.compile(
    r"\b(no|non|not|never|cannot|without)\W+(\w+\W+){0,2}mutat|mutat\w*\W+(\w+\W+)?(prohib|forbid)"
)

T = TypeVar("T")
Read = Callable[[str], bytes | None]  # a file of the team by its relative path; None if there is none
Reference = int | Text  # a task's id or name
Called = Mapping[int | str, list[int]]  # the ids of the tasks that each reference fits


class Budgets(Struct):
    max_agents: Annotated[int, Meta(ge=1)] = MAX_MEMBERS
    max_parallel: Annotated[int, Meta(ge=1, le=200)] = 4
    max_iterations: Annotated[int, Meta(ge=1, le=100)] = 2


class Orchestration(Struct):
    workflow: str
    budgets: Budgets = msgspec.field(default_factory=Budgets)
    failure_policy: Any = "halt"


class Seat(Struct):
    name: str
    role: Any = ""
    authority_ceiling: Any = None


class Composition(Struct):
    lead: str
    members: Annotated[list[Seat | str], Meta(max_length=MAX_MEMBERS)]
    orchestration: Orchestration
    result_contract: str = ""


class Over(Struct, forbid_unknown_fields=True):
    rows_of: Reference | None = None
    where: Text = ""
    glob: Text = ""
    list: bool = False


class Wiring(Struct):
    """The keys that Hydra adds to a task."""

    depends_on: list[Reference] | None = None
    fields: list[Text] = []
    swarm: Over | None = None


def adapt(read: Read) -> Team:
    from swarms.teams.contract import checked_contract

    manifest = manifest_in({MANIFEST: _required(read, MANIFEST)})
    spec = _converted(manifest.body, Composition, MANIFEST)
    budgets, policy = spec.orchestration.budgets, spec.orchestration.failure_policy
    members = _members(spec, manifest.authority)
    steps = _steps(_required(read, spec.orchestration.workflow), spec.orchestration.workflow, spec.lead)
    for step in steps:
        if step.task.owner not in members:
            raise Refusal(
                f"The owner of {step.name}, {quoted(step.task.owner)}, is not a member. "
                f"Choose from: {', '.join(members)}."
            )
    if len(doctrine := read(DOCTRINE) or b"") > MAX_DOCTRINE:
        raise Refusal(f"{DOCTRINE} is larger than {MAX_DOCTRINE:,} bytes. Every member reads it, so shorten it.")
    return Team(
        manifest.title,
        manifest.description,
        spec.lead,
        tuple(members.values()),
        _concluded(steps, spec.lead),
        budgets.max_parallel,
        budgets.max_iterations,
        cast(FailurePolicy, policy) if policy in get_args(FailurePolicy) else "halt",
        storable(doctrine.decode(errors="replace")),
        spec.result_contract and checked_contract(_required(read, spec.result_contract), spec.result_contract),
        tuple(caveats_of(manifest.body)),
    )


def adapt_texts(files: dict[str, str]) -> Team:
    return adapt(lambda path: files[path].encode() if path in files else None)


def _required(read: Read, path: str) -> bytes:
    if (data := read(safe_path(path))) is None:
        raise Refusal(f"The team has no file {quoted(path, 200)}. Add it, or mend its path in {MANIFEST}.")
    return data


def _converted(value: object, kind: type[T], file: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Refusal(f"{file}: {one_line(error, 300)}.") from None


def _members(spec: Composition, authority: Authority) -> dict[str, Member]:
    seats = [Seat(seat) if isinstance(seat, str) else seat for seat in spec.members]
    if spec.lead not in (seat.name for seat in seats):
        seats.insert(0, Seat(spec.lead))
    members: dict[str, Member] = {}
    for seat in seats:
        if not NAME.fullmatch(seat.name):
            raise Refusal(f"{MANIFEST}: the member {quoted(seat.name)} cannot be a head. {NAME_RULE}")
        if seat.name in members:
            raise Refusal(f"{MANIFEST} lists the member {seat.name} twice. Remove one.")
        members[seat.name] = Member(seat.name, one_line(seat.role, 500), _ceiling(seat.authority_ceiling, authority))
    if len(members) > (most := spec.orchestration.budgets.max_agents):
        raise Refusal(f"{MANIFEST}: max_agents is {most}, but the team has {len(members)} members. Raise it.")
    return members


def _ceiling(declared: object, team: Authority) -> Authority:
    """TAO writes a ceiling as prose. Like a mapping, it can only take away: here, changes that it does not mention."""
    if isinstance(declared, dict):
        return team.within(authority_of(declared))
    prose = str(declared).lower()
    allows_changes = declared is None or ("mutat" in prose and not NO_MUTATION.search(prose))
    return team if allows_changes else team.within(NO_CHANGES)


def _steps(data: bytes, file: str, lead: str) -> list[Step]:
    tasks = parse_rail(data, file).tasks
    steps, called = [], defaultdict[int | str, list[int]](list)
    for task in tasks:
        called[task.task_id].append(task.task_id)
        called[task.task_name].append(task.task_id)
    for task, wiring in zip(tasks, _converted(json.loads(data)["rail"], list[Wiring], file), strict=True):
        try:
            steps.append(_step(replace(task, owner=task.owner or lead), wiring, called))
        except Refusal as refusal:
            raise Refusal(f"{file}, task {task.task_id}: {refusal}") from None
    ancestry(steps)
    for step in steps:
        if step.swarm and step.swarm.where:
            _check_filter(step, step.swarm, steps)
    return steps


def _step(task: Task, wiring: Wiring, called: Called) -> Step:
    source = _source(wiring.swarm, called) if wiring.swarm else None
    needs = {source.rows_of} if source else set()
    if wiring.depends_on is not None:
        needs.update(_number(reference, called) for reference in wiring.depends_on)
    elif not (source and source.rows_of):
        needs.add(task.task_id - 1)
    return Step(task, tuple(sorted(needs - {0})), parse_fields(wiring.fields), source)


def _source(over: Over, called: Called) -> Source:
    if (over.rows_of is not None) + bool(over.glob) + over.list != 1:
        raise Refusal("`swarm` needs exactly one of rows_of, glob and list.")
    if over.glob:
        safe_path(over.glob)
        Glob.parse(over.glob)
    return Source(0 if over.rows_of is None else _number(over.rows_of, called), over.where, over.glob)


def _number(reference: int | str, called: Called) -> int:
    if len(found := called.get(reference, [])) != 1:
        how_many = "More than one task is" if found else "No task is"
        raise Refusal(f"{how_many} called {quoted(str(reference))}. Name one by its task_name or task_id.")
    return found[0]


def _check_filter(step: Step, source: Source, steps: Sequence[Step]) -> None:
    if not (source.rows_of and (earlier := steps[source.rows_of - 1]).swarm):
        raise Refusal(f"`where` in {step.name} can filter only the rows of another swarm. Leave it out.")
    try:
        parse_filter(source.where, earlier.fields)
    except Refusal as refusal:
        raise Refusal(f"`where` in {step.name}: {refusal}") from None


def _concluded(steps: list[Step], lead: str) -> tuple[Step, ...]:
    """Only the lead declares completion, so a rail that does not end with the lead gets a step that does."""
    ends = loose_ends(steps)
    if len(ends) == 1 and ends[0].task.owner == lead and not ends[0].swarm:
        return tuple(steps)
    task = Task(len(steps) + 1, "conclude", "The goal is answered from the team's work, with any gaps.", owner=lead)
    return (*steps, Step(task, tuple(step.number for step in ends)))
