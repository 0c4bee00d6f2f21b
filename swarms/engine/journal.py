"""A run's history as its worker holds it: in memory at once, and in the job's next batch."""

import time
from operator import add

from agents.loop import Ending
from agents.steps import Reply, Step, ToolMessage, UserMessage
from swarms.engine import bulk, hooks
from swarms.engine.batch import store_steps
from swarms.engine.claim import Claim
from swarms.engine.metered import usage_row
from swarms.findings.text import storable
from swarms.models import Run


class RunJournal:
    """The journal of a micro-agent, which gets no messages."""

    def __init__(
        self, claim: Claim, run_id: str, parent_id: str | None, result_id: int | None, role: str, history: list[Step]
    ) -> None:
        self.claim = claim
        self.run_id = run_id
        self.identity = (run_id, claim.job.mission_id, parent_id, result_id, role, "", "")
        self.history = history
        self.live: list[str] = []
        self.position: int | None = None  # of the swarm's row that it works on
        self.status, self.error = "running", ""
        self.replies = self.context_tokens = 0
        self.started = time.time()
        self.ended: float | None = None
        self.queued = self.in_model = self.in_tools = 0.0
        self.usage: tuple[float, ...] = (0, 0, 0, 0, 0, 0)
        for step in history:
            self._count(step)
        claim.journals[run_id] = self

    def append(self, step: Step) -> None:
        self.claim.batch.steps.append((self.run_id, len(self.history), bulk.as_json(step)))
        self.history.append(step)
        queued, worked, context_tokens = self.queued, self.in_model + self.in_tools, self.context_tokens
        self._count(step)
        effort = self.claim.batch.effort
        effort["queue_seconds"] += self.queued - queued
        effort["work_seconds"] += self.in_model + self.in_tools - worked
        effort["absorbed_tokens"] += self.context_tokens - context_tokens
        self.record()
        self.claim.flush()

    async def commit(self) -> None:
        await self.claim.commit()

    async def checkpoint(self) -> None:
        return

    def end(self, ending: Ending) -> None:
        self.status = "failed" if ending.cause else "done"
        self.error, self.ended = storable(ending.error), time.time()
        self.record()
        del self.claim.journals[self.run_id]

    def record(self) -> None:
        batch = self.claim.batch
        batch.runs[self.run_id] = (
            *self.identity,
            *(self.claim.job.pk, self.status, self.error, self.replies, self.context_tokens, self.started, self.ended),
            *(self.queued, self.in_model, self.in_tools, *self.usage),
        )
        if self.position is not None:
            batch.cells[self.position] = (self.position, "running", self.replies)

    def _count(self, step: Step) -> None:
        if isinstance(step, Reply):
            timing = step.timing
            self.started = min(self.started, timing.started or self.started)
            self.replies += 1
            self.context_tokens = step.usage.input_tokens
            self.queued += timing.queued
            self.in_model += timing.first_token + timing.working
            self.usage = tuple(map(add, self.usage, usage_row(step)))
        elif isinstance(step, ToolMessage):
            self.in_tools += step.timing.working


class ListeningJournal(RunJournal):
    """The journal of a run that has a job of its own, and reads its messages between steps."""

    def __init__(self, claim: Claim, run: Run, history: list[Step]) -> None:
        super().__init__(claim, run.pk, run.parent_id, run.result_id, run.role, history)
        self.run = run

    def append(self, step: Step) -> None:
        self.claim.batch.grown[self.run_id] = len(self.history) + 1
        super().append(step)

    async def checkpoint(self) -> None:
        if messages := await self.claim.transact(lambda mission: self.take_messages(ending=False)):
            self.history += messages
            self.claim.batch.grown[self.run_id] = len(self.history)
            self.record()

    def take_messages(self, *, ending: bool) -> list[UserMessage]:
        """Store the messages as steps, in the transaction that takes them, so that each is read exactly once."""
        messages = [message for collect in hooks.CHECKPOINT for message in collect(self.run, ending)]
        store_steps(self.run_id, messages, first_number=len(self.history))
        return messages
