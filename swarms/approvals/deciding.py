"""The person's side. The inbox, the terminal and the API all decide through here."""

import getpass
from typing import TYPE_CHECKING, Literal

from django.utils import timezone

from agents.errors import Refusal
from swarms.approvals.models import Approval
from swarms.engine import jobs
from swarms.engine.events import emit
from swarms.engine.transactions import locked
from swarms.findings.text import storable
from swarms.models import Mission

if TYPE_CHECKING:
    from django.contrib.auth.models import User

Verdict = Literal["approve", "allow", "deny"]
MAX_REASON = 2000


def decide(approval: Approval, user: "User | None", verdict: Verdict, reason: str = "") -> None:
    """`allow` approves the tool for the rest of the mission. `user` is None for whoever is at the terminal."""
    with locked(approval.mission_id) as mission:
        approval.refresh_from_db()
        if user and not Mission.objects.controlled_by(user).filter(pk=mission.pk).exists():
            raise Refusal("Only the mission's owner or staff may decide this.")
        if approval.status != Approval.Status.PENDING:
            raise Refusal(f"This call is already {approval.status}.")
        if user and not user.is_staff and approval.admin_only and verdict != "deny":
            raise Refusal("Only staff may approve this call.")
        if verdict == "allow" and approval.each_time:
            raise Refusal("Calls of this kind are approved one at a time.")
        decided = mission.approvals.filter(pk=approval.pk)
        if verdict == "allow":
            decided.update(standing=True)
            alike = {"tool": approval.tool, "level": approval.level, "each_time": False}
            decided = mission.approvals.filter(status=Approval.Status.PENDING, **alike)
        runs = set(decided.values_list("run_id", flat=True))
        decided.update(
            status=Approval.Status.DENIED if verdict == "deny" else Approval.Status.APPROVED,
            reason=storable(reason.strip()[:MAX_REASON]),
            decided_by=user,
            decider=user.get_username() if user else f"{getpass.getuser()} (terminal)",
            decided=timezone.now(),
        )
        emit(mission.pk, "approval")
        for run_id in runs:
            jobs.wake_run(mission.pk, run_id)
