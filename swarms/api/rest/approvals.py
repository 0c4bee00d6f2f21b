from typing import Any

from django.http import HttpRequest
from ninja import Query, Router

from swarms.api import orders, shapes, state
from swarms.api.rest.base import caller, token_of
from swarms.approvals.deciding import decide
from swarms.approvals.models import Approval

router = Router(tags=["Approvals"])


@router.get("/approvals", response=shapes.Page[shapes.Approval])
def list_approvals(
    request: HttpRequest, paging: Query[orders.Paging], mission: orders.Name = "", pending: bool = True
) -> Any:
    """The calls that wait for your say, oldest first. With `pending=false`, those that no longer do."""
    approvals = Approval.objects.for_user(caller(request))
    approvals = approvals.pending() if pending else approvals.exclude(status=Approval.Status.PENDING)
    approvals = approvals.filter(mission=mission) if mission else approvals
    return {"count": approvals.count(), "items": list(approvals[paging.window])}


@router.post("/approvals/{approval_id}", response=shapes.Approval)
def decide_approval(request: HttpRequest, approval_id: int, order: orders.Decision) -> Any:
    """Any token can deny a call. Only one that was made with the right to approve can do more."""
    if not (approval := Approval.objects.for_user(caller(request)).filter(pk=approval_id).first()):
        raise state.Missing(f"You have no approval {approval_id}. List the approvals to find its id.")
    if order.verdict != "deny" and not token_of(request).may_approve:
        raise state.Forbidden("This token may not approve calls. Approve in the dashboard, or make a token that may.")
    decide(approval, caller(request), order.verdict, order.reason)
    approval.refresh_from_db()
    return approval
