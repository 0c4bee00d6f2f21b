"""A rough cost before anything is spent. A trial gives a measured one."""

from dataclasses import dataclass

from agents.providers import resolve_endpoint
from swarms.inputs.service import Plan

CHARS_PER_TOKEN = 4
PROMPT_TOKENS = 1_200  # the engine's instructions and the tools' schemas
REPLY_TOKENS, FIELD_TOKENS = 200, 50


@dataclass(frozen=True)
class Estimate:
    model: str
    tokens: int
    cost_usd: float | None  # None if the price is unknown
    free: bool


def estimate(plan: Plan) -> Estimate:
    head, work, fields = plan.head, plan.found.workload, FIELD_TOKENS * len(plan.launch.fields)
    prompt = PROMPT_TOKENS + (len(head.prompt) + 2 * len(plan.launch.goal)) // CHARS_PER_TOKEN + fields
    sent = work.calls * prompt + work.chars_sent / CHARS_PER_TOKEN
    written = work.agents * (REPLY_TOKENS + fields)
    endpoint = resolve_endpoint(head.micro_model or head.model)
    price = endpoint.price
    cost = 0.0 if endpoint.free else (sent * price.input + written * price.output) / 1e6 if price else None
    return Estimate(endpoint.name, round(sent + written), cost, endpoint.free)
