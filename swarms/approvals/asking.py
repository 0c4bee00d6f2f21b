"""The engine's side: turning a call that needs a person into a stored question, and reading the answer."""

import asyncio
import unicodedata
from functools import partial
from typing import TYPE_CHECKING

import msgspec
from django.utils import timezone

from agents.errors import Refusal
from agents.steps import UserMessage
from agents.tools.tool import Rank, Wait
from agents.tools.toolbox import Invocation
from swarms.approvals.models import Approval
from swarms.engine.claim import Claim
from swarms.engine.events import emit
from swarms.models import Mission, Run

if TYPE_CHECKING:
    from swarms.engine.assembly import Setup

Status = Approval.Status
MAX_PREVIEW = 1_000_000
HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")  # controls, formats, surrogates and separators


def let_it_ask(setup: "Setup") -> None:
    if setup.rank >= Rank.DELEGATE:
        setup.approver = ask_person


async def ask_person(invocation: Invocation) -> Wait | None:
    context, tool = invocation.context, invocation.tool
    if tool.preview:
        preview = await tool.preview(context, invocation.arguments)
    else:
        preview = msgspec.json.format(msgspec.json.encode(invocation.arguments)).decode()
    if len(preview) > MAX_PREVIEW:
        raise Refusal("This change is too large for a person to review. Make it in smaller steps.")
    shown = await asyncio.to_thread(visible, preview.replace("\r\n", "\n"))
    approval = await context.need(Claim).transact(partial(_approval_for, invocation, shown))
    if approval.status == Status.DENIED:
        raise Refusal(f"A person denied this call. {approval.reason}".strip())
    return Wait(f"{approval}, which needs approval.", for_person=True) if approval.status == Status.PENDING else None


def withdraw_pending(mission: Mission, **only: Run) -> None:
    if mission.approvals.filter(status=Status.PENDING, **only).update(status=Status.WITHDRAWN, decided=timezone.now()):
        emit(mission.pk, "approval")


def withdraw_overtaken(run: Run, ending: bool) -> list[UserMessage]:
    """All its calls are answered by now. One can be refused while its question waits, as when its file changes."""
    if run.role != Run.Role.COORDINATOR and not ending:
        withdraw_pending(run.mission, run=run)
    return []


def _approval_for(invocation: Invocation, preview: str, mission: Mission) -> Approval:
    context, tool = invocation.context, invocation.tool
    if earlier := mission.approvals.exclude(status=Status.WITHDRAWN).filter(origin=context.origin).first():
        if earlier.status == Status.DENIED or _effect(earlier.preview) == _effect(preview):
            return earlier
        # The file changed while the question waited, so the person has not seen what would happen now.
        earlier.status, earlier.reason = Status.WITHDRAWN, "The call would no longer do what was shown."
        earlier.save()
    approval = Approval(
        mission=mission,
        run_id=context.run_id,
        origin=context.origin,
        head_name=context.head.name,
        tool=tool.name,
        level=invocation.level,
        preview=preview,
        admin_only=invocation.needs_admin,
        each_time=invocation.always_asks or invocation.needs_admin,
    )
    standing = mission.approvals.filter(standing=True, tool=tool.name, level=invocation.level).first()
    if standing and not approval.each_time:
        approval.status, approval.reason = Status.APPROVED, "Allowed for this mission."
        approval.decided_by_id, approval.decider = standing.decided_by_id, standing.decider
        approval.decided = timezone.now()
    approval.save()
    emit(mission.pk, "approval")
    return approval


def _effect(preview: str) -> list[str]:
    """Of a diff, only the changed lines: an earlier edit to the file moves the rest."""
    lines = preview.split("\n")
    return [line for line in lines if line.startswith(("+", "-"))] if preview.startswith("--- ") else lines


def visible(text: str) -> str:
    """Spell out the characters that could hide or reorder part of a command."""
    hidden = (char for char in set(text) - {"\n", "\t"} if unicodedata.category(char) in HIDDEN_CATEGORIES)
    return text.translate({ord(char): char.encode("unicode_escape").decode() for char in hidden})
