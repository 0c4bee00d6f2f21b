"""Where features join the engine, which imports none of them. A feature appends to these in its app's `ready`.

All but job handlers are plain functions that may use the ORM, and may raise `Refusal` to turn a request down.
"""

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agents.steps import UserMessage
    from agents.tools.tool import Wait
    from swarms.engine.assembly import Setup
    from swarms.engine.claim import Claim
    from swarms.engine.spawning import Spawn
    from swarms.models import Mission, Run

# A handler does a job's work, and returns a Wait or its closing: a function that runs in the job's last
# transaction, and itself returns None for done or a Wait. A job that is woken runs its handler from the top.
Closing = Callable[["Mission"], "Wait | None"]
Handler = Callable[["Claim"], Awaitable["Closing | Wait"]]

# Job kind -> the dotted path of its handler, which only a worker imports.
JOB_KINDS: dict[str, str] = {
    "run": "swarms.engine.runs.work_on_run",
    "map": "swarms.engine.runs.work_on_map",
    "stop": "swarms.engine.runs.finish_stop",
    "shard": "swarms.engine.shards.work_on_shard",
}

# A worker is putting together a run's or a swarm's agents: add tools, resources or prompt sections.
PREPARING: list[Callable[["Setup"], None]] = []

# A worker calls these about once an hour, off its loop.
TIDYING: list[Callable[[], object]] = []

# The rest run under the mission's lock.

# A mission is stored, and none of its work is. Its `head_snapshot` and `options` may still be changed.
LAUNCHING: list[Callable[["Mission"], None]] = []

# A swarm is about to be stored.
SPAWNING: list[Callable[["Spawn"], None]] = []

# Messages for a parent, delegate or coordinator, which commit with whatever this changes. It is asked before each
# model call, and with `True` when the run would end; a message then keeps it going.
CHECKPOINT: list[Callable[["Run", bool], Iterable["UserMessage"]]] = []

# Why a mission that ran to its end is only partial, or "" if the feature sees no reason.
SHORTFALLS: list[Callable[["Mission"], str]] = []

# A delegate has ended, by itself.
DELEGATE_ENDED: list[Callable[["Run"], None]] = []

# How many things besides rows a retry would do again. The feature resets them in `REOPENING`.
RETRYABLE: list[Callable[["Mission"], int]] = []

# A retry or a follow-up is about to make an ended mission live again.
REOPENING: list[Callable[["Mission"], None]] = []

# A mission has succeeded, failed or been stopped. A retry or a follow-up makes it end again.
MISSION_ENDED: list[Callable[["Mission"], None]] = []
