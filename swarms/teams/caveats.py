"""What a manifest asks for and Hydra does not do, in words for whoever installs or runs the team."""

from collections.abc import Iterator
from typing import Any, get_args

from agents.registry.manifest import one_line
from swarms.teams.graph import FailurePolicy

KNOWN_KEYS = {
    "orchestration": {"workflow", "budgets", "failure_policy", "shared_state"},
    "budgets": {"max_agents", "max_parallel", "max_iterations"},
}
MEMBER_KEYS = {
    "triggers": "triggers start nothing: the rail alone says who works, and when.",
    "inputs": "inputs are not checked: a step gets the outputs of the steps that it depends on.",
    "outputs": "outputs are not checked: only a step's fields and the result contract are.",
}


def caveats_of(body: dict[str, Any]) -> Iterator[str]:
    """body is a manifest's, once its shape has been checked."""
    orchestration = body["orchestration"]
    if (policy := orchestration.get("failure_policy", "halt")) not in get_args(FailurePolicy):
        yield f"The failure policy “{one_line(policy, 100)}” is unknown, so any failure halts the team."
    if body.get("degradation"):
        yield "degradation is not followed: every member must be there, and the failure policy decides the rest."
    if orchestration.get("shared_state"):
        yield "shared_state is not kept: steps hand on their outputs, and Hydra tracks their status and approvals."
    seats = [seat for seat in body["members"] if isinstance(seat, dict)]
    yield from (f"Members' {caveat}" for key, caveat in MEMBER_KEYS.items() if any(seat.get(key) for seat in seats))
    if any(not isinstance(seat.get("authority_ceiling"), dict | None) for seat in seats):
        yield "An authority_ceiling in prose settles only whether its member may ask to make changes."
    for name, section in {"orchestration": orchestration, "budgets": orchestration.get("budgets", {})}.items():
        if unknown := [str(key) for key in section if key not in KNOWN_KEYS[name]]:
            yield f"Unknown in {name}, and without effect: {one_line(', '.join(unknown), 300)}."
