"""A model provider on loopback that speaks both dialects over real HTTP. A Python function plays the model.

    from tests.support.simulator import call, fail, say

    def model(asked):                      # sync or async; see `Asked` for what it gets
        if not asked.is_micro:
            return say("Done.")
        if asked.target == "bad.txt":
            return fail(500, "Boom")
        return call("report", summary="Fine") if asked.tool_results else call("read", path=asked.target)

    simulator.play(model)                  # or answers in turn, the last repeating: play(fail(429), say("Hi"))
    simulator.endpoint("anthropic")        # an Endpoint; `simulator.env` has the variables for a subprocess
    simulator.requests                     # every Asked, refused ones too (see `.status`); also `.peak`, `.active`

An answer is `say(text)`, `call(name, **arguments)`, a list of those, `fail(status, message)`, `raw(*chunks)`, or None
for the default: a micro-agent reads its target and reports, and a parent answers. A sync function must not block.
Set at any time: `latency` (seconds a reply), `one_at_a_time`, `pages` (JSON by path; all else is 404), and
`limit(rpm=, tpm=, headers=)`. Histories are checked as the vendors check them, and Anthropic's cache rules apply.
Outside pytest: `with Simulator() as simulator`.
"""

import pytest

from tests.support.simulated.answers import Answer, call, default_model, fail, raw, say
from tests.support.simulated.asked import Asked
from tests.support.simulated.server import Simulator

__all__ = ["Answer", "Asked", "Simulator", "call", "default_model", "fail", "raw", "say"]


@pytest.fixture
def simulator():
    with Simulator() as running:
        yield running
    assert not running.crashes, f"The function that plays the model raised {running.crashes[0]!r}"
