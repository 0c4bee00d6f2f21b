"""A rough cost before anything is spent. A trial gives a measured one."""

from dataclasses import dataclass
from math import ceil

from agents.documents.formats import kind_of as format_of
from agents.providers import resolve_endpoint
from swarms.findings.values import Target
from swarms.inputs.reach import kind_of
from swarms.inputs.service import Plan

CHARS_PER_TOKEN = 4
TEXT_PER_BYTE = {"": 1, "html": 0.3, "pdf": 0.2, "docx": 0.7, "xlsx": 3}
UNSEEN_CHARS = {"url": 12_000, "file": 0, "text": 2_000}  # what an agent may fetch or look up
PROMPT_TOKENS = 1_200  # the engine's instructions and the tools' schemas
REPLY_TOKENS, FIELD_TOKENS = 200, 50
PART_CHARS = 90_000  # about what one agent reads of a large file, in two calls


@dataclass(frozen=True)
class Estimate:
    model: str
    tokens: int
    cost_usd: float | None  # None if the price is unknown
    free: bool


def estimate(plan: Plan) -> Estimate:
    """Each agent reads its target, then reports, and every call sends all that came before."""
    head, fields = plan.head, plan.launch.fields
    prompt = (
        PROMPT_TOKENS + (len(head.prompt) + 2 * len(plan.launch.goal)) // CHARS_PER_TOKEN + FIELD_TOKENS * len(fields)
    )
    sent = agents = 0.0
    for target in plan.found.targets:
        chars = text_size(target)
        parts = max(ceil(chars / PART_CHARS), 1)
        calls, resent = (2, 1) if chars < PART_CHARS / 2 else (3, 1.5)
        row = len(target.name) + sum(map(len, target.cells.values()))
        sent += parts * calls * (prompt + row / CHARS_PER_TOKEN) + resent * chars / CHARS_PER_TOKEN
        agents += parts
    written = agents * (REPLY_TOKENS + FIELD_TOKENS * len(fields))
    endpoint = resolve_endpoint(head.micro_model or head.model)
    price = endpoint.price
    cost = 0.0 if endpoint.free else (sent * price.input + written * price.output) / 1e6 if price else None
    return Estimate(endpoint.name, round(sent + written), cost, endpoint.free)


def text_size(target: Target) -> float:
    return target.size * TEXT_PER_BYTE.get(format_of(target.name), 1) or UNSEEN_CHARS[kind_of(target)]
