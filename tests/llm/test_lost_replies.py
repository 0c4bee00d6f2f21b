"""A reply that breaks off is billed, so what it used is estimated."""

import pytest

from agents.llm.client import Unobserved
from agents.llm.errors import ModelError
from tests.support.simulator import raw

WORDS = "word" * 1000
OPENING = {"type": "message_start", "message": {"usage": {"input_tokens": 50, "output_tokens": 1}}}


class Payer(Unobserved):
    def on_lost(self, usage):
        self.lost = usage


@pytest.mark.parametrize(
    ("dialect", "events"),
    [
        ("anthropic", [OPENING, {"type": "content_block_delta", "index": 0, "delta": {"text": WORDS}}]),
        ("anthropic", [OPENING, {"type": "content_block_delta", "index": 0, "delta": {"thinking": WORDS}}]),
        ("openai", [{"choices": [{"delta": {"reasoning_content": WORDS}}]}]),
        ("openai", [{"choices": [{"delta": {"reasoning": WORDS}}]}]),
    ],
)
async def test_all_that_was_written_or_thought_counts(ask, simulator, dialect, events):
    simulator.play(raw(*events, 0.05, drop=True))

    with pytest.raises(ModelError):
        await ask(to=dialect, observer=(payer := Payer()))

    assert payer.lost.output_tokens == 1000
