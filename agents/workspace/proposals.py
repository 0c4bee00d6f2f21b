"""Many micro-agents' proposed edits become one change. Code, not a model, finds those that conflict.

`plan` and `apply` read and write files: call them in a thread.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import msgspec

from agents.errors import Refusal
from agents.steps import Step, ToolMessage, Value
from agents.workspace.changes import (
    Change,
    Original,
    Splice,
    change_to,
    commit,
    find_splice,
    load,
    spliced,
    unified_diff,
)
from agents.workspace.folder import Folder


class Proposal(Value, frozen=True, rename="camel"):
    path: str
    old_text: str
    new_text: str


class Conflict(Value, frozen=True):
    path: str
    kind: Literal["overlap", "stale", "refused"]
    proposals: tuple[int, ...]  # positions in the list that was given
    reason: str


class Plan(msgspec.Struct, frozen=True):
    changes: tuple[Change, ...]
    accepted: tuple[int, ...]
    conflicts: tuple[Conflict, ...]

    def diff(self) -> str:
        return unified_diff(self.changes)


def proposals_in(history: Iterable[Step]) -> list[Proposal]:
    return [
        msgspec.convert(step.data, Proposal)
        for step in history
        if isinstance(step, ToolMessage) and step.name == "propose_change" and not step.is_error
    ]


def reconcile(path: str, text: str, proposals: Mapping[int, Proposal]) -> tuple[str, list[Conflict]]:
    """One file's text after all its proposals that conflict with nothing. Their order makes no difference."""
    conflicts, found = [], []
    for number, proposal in sorted(proposals.items()):
        try:
            found.append((find_splice(text, proposal.old_text, proposal.new_text), number))
        except Refusal as refusal:
            conflicts.append(Conflict(path, "stale", (number,), str(refusal)))
    agreed: dict[Splice, Splice] = {}  # by effect
    for group in _overlapping(found):
        effects = {_trimmed(text, splice) for splice, _ in group}
        if len(effects) == 1:
            agreed.setdefault(effects.pop(), group[0][0])
        else:
            line = text.count("\n", 0, group[0][0].start) + 1
            numbers = tuple(sorted(number for _, number in group))
            conflicts.append(Conflict(path, "overlap", numbers, f"They change the text at line {line} differently."))
    return spliced(text, agreed.values()), conflicts


def plan(folder: Folder, proposals: Sequence[Proposal]) -> Plan:
    originals: dict[str, Original] = {}
    by_file: defaultdict[str, dict[int, Proposal]] = defaultdict(dict)
    changes, conflicts = [], []
    for number, proposal in enumerate(proposals):
        try:
            if proposal.path not in originals:
                originals[proposal.path] = load(folder, proposal.path)
            by_file[originals[proposal.path].real][number] = proposal
        except Refusal as refusal:
            conflicts.append(Conflict(proposal.path, "refused", (number,), str(refusal)))
    for real, original in sorted({original.real: original for original in originals.values()}.items()):
        text, clashes = reconcile(original.name, original.text, by_file[real])
        try:
            changes += [change_to(original, text)] if text != original.text else []
        except Refusal as refusal:
            clashes = [Conflict(original.name, "refused", tuple(by_file[real]), str(refusal))]
        conflicts += clashes
    rejected = {number for conflict in conflicts for number in conflict.proposals}
    return Plan(tuple(changes), tuple(sorted(set(range(len(proposals))) - rejected)), tuple(conflicts))


def apply(folder: Folder, planned: Plan) -> None:
    """Raises Refusal, and changes nothing, if any of the files has changed since the plan was made."""
    commit(folder, planned.changes)


def _overlapping(found: list[tuple[Splice, int]]) -> list[list[tuple[Splice, int]]]:
    groups: list[list[tuple[Splice, int]]] = []
    reach = 0
    for splice, number in sorted(found):
        if splice.start >= reach:
            groups.append([])
        groups[-1].append((splice, number))
        reach = max(reach, splice.end)
    return groups


def _trimmed(text: str, splice: Splice) -> Splice:
    """Without its unchanged ends, so that one fix quoted with more or less context is the same fix."""
    old, new = text[splice.start : splice.end], splice.text
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    return Splice(splice.start + head, splice.end - tail, new[head : len(new) - tail])


def _shared(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))
