"""Which steps may start, given where each one stands."""

from collections.abc import Mapping
from enum import StrEnum

from swarms.teams.graph import Step, Team


class State(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    SIGN_OFF = "sign_off"  # a person must accept its swarm's rows
    ESCALATED = "escalated"  # it failed, and a person must say what happens now
    DONE = "done"
    PARTIAL = "partial"
    FAILED = "failed"  # and the failure policy has had its say
    SKIPPED = "skipped"


ASKING = (State.SIGN_OFF, State.ESCALATED)
DELIVERED = (State.DONE, State.PARTIAL)
LOST = (State.FAILED, State.SKIPPED)

States = Mapping[int, str]


def halting_step(team: Team, states: States) -> Step | None:
    """A degraded team goes on without any step but its last."""
    vital = [team.last] if team.failure_policy == "degrade" else team.steps
    return next((step for step in vital if states[step.number] == State.FAILED), None)


def due_steps(team: Team, states: States) -> list[Step]:
    if halting_step(team, states) or State.ESCALATED in states.values():
        return []
    room = team.max_parallel - sum(state == State.RUNNING for state in states.values())
    ready = [
        step
        for step in team.steps
        if states[step.number] == State.PENDING and all(states[need] in (*DELIVERED, *LOST) for need in step.needs)
    ]
    return ready[: max(room, 0)]


def after_failure(team: Team, tries: int) -> State:
    if team.failure_policy == "retry" and tries < team.max_iterations:
        return State.PENDING
    return State.ESCALATED if team.failure_policy == "escalate" else State.FAILED
