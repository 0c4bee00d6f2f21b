from dataclasses import dataclass, field
from functools import cached_property

from agents.llm.limits.bucket import Bucket
from agents.llm.limits.headers import Allowance
from agents.llm.request import Endpoint, Request
from agents.llm.tokens import estimate_tokens
from agents.steps import Usage


@dataclass(eq=False)
class Call:
    """One attempt at a request, as the limiter sees it."""

    endpoint: Endpoint
    request: Request
    fast: bool
    cached_tokens: int = 0  # expected to be read from a cache that the provider does not count
    serial: int = 0  # its place in the order of sending; 0 until it is sent
    sent_at: float = 0
    paced: bool = False  # the pacer was holding calls back at the time
    retry_at: float = 0  # when it may be tried again, if it was throttled
    marks: dict[Bucket, tuple[float, float]] = field(default_factory=dict)  # the mark and cost in each bucket
    used: Usage | None = None  # what the provider will bill, even if the reply was lost
    allowances: dict[str, Allowance] = field(default_factory=dict)  # what its response said

    @cached_property
    def input_tokens(self) -> int:
        return max(1, estimate_tokens(self.request) - self.cached_tokens)

    def cost(self, measure: str, typical_output: float) -> float:
        """OpenAI counts all the output that a request allows; Anthropic counts what is written."""
        if measure == "requests":
            return 1
        most = self.request.max_output_tokens
        output = most if self.endpoint.dialect == "openai" else min(most, typical_output)
        return (measure != "output-tokens") * self.input_tokens + (measure != "input-tokens") * output
