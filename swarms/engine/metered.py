"""Model calls that are paid for from a mission's budget."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agents.llm.errors import Fault, ModelError
from agents.llm.limits.call import Call
from agents.llm.prices import cost_of, price_for
from agents.llm.request import Endpoint, LaneName, Request
from agents.llm.tokens import most_tokens
from agents.steps import Reply
from swarms.engine.claim import Claim
from swarms.engine.lifecycle import Pause
from swarms.models import Mission


@dataclass(frozen=True, slots=True)
class MeteredModel:
    claim: Claim
    endpoint: Endpoint
    lane: LaneName

    async def __call__(self, request: Request, live: list[str]) -> Reply:
        claim = self.claim
        try:
            complete = claim.engine.gateway.complete
            reply = await complete(self.endpoint, request, self.lane, claim.job.mission_id, live, self._paying)
        except ModelError as error:
            if error.fault is Fault.UNUSABLE:
                raise Pause(Mission.Pause.PROVIDER, str(error)) from None
            raise
        finally:
            live.clear()
        claim.batch.usage.append(usage_row(reply))
        return reply

    @asynccontextmanager
    async def _paying(self, call: Call) -> AsyncIterator[None]:
        price = self.endpoint.price
        purse, worst, spent = self.claim.purses["usd" if price else "tokens"], self._worst_case(call.request), 0.0
        await purse.reserve(worst)
        try:
            yield
        finally:
            if call.used and not self.endpoint.free:
                spent = cost_of(call.used, price) if price else call.used.total
            purse.settle(worst, spent)

    def _worst_case(self, request: Request) -> float:
        if self.endpoint.free:
            return 0
        most = most_tokens(request)
        if self.endpoint.price is None:
            return most + request.max_output_tokens
        price = price_for(most, self.endpoint.price)
        return (most * max(price.input, price.cache_write) + request.max_output_tokens * price.output) / 1e6


def usage_row(reply: Reply) -> tuple[float, ...]:
    """A call in the order of `batch.USAGE_COLUMNS`."""
    usage, cost = reply.usage, reply.cost_usd
    return 1, usage.input_tokens, usage.cached_tokens, usage.output_tokens, cost or 0, int(cost is None)
