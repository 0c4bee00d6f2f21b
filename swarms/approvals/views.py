from typing import cast, get_args

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from agents.errors import Refusal
from swarms.approvals.deciding import Verdict, decide
from swarms.approvals.models import Approval
from swarms.web.access import may_control, toast, user_of, visible_mission

SHOWN = 25


def inbox(request: HttpRequest) -> HttpResponse:
    approvals = Approval.objects.for_user(user_of(request)).select_related("mission")
    log = Paginator(approvals.exclude(status=Approval.Status.PENDING).order_by("-pk"), SHOWN)
    context = {
        "pending": approvals.pending()[:SHOWN],
        "page": log.get_page(request.GET.get("page")),
        "may_decide": True,
    }
    return render(
        request, "approvals/lists.html" if "HX-Request" in request.headers else "approvals/inbox.html", context
    )


def panel(request: HttpRequest, mission_id: str) -> HttpResponse:
    pending = Approval.objects.pending().filter(mission=visible_mission(request, mission_id))[:SHOWN]
    may_decide = bool(pending) and may_control(request, pending[0].mission)
    return render(request, "approvals/pending.html", {"pending": pending, "may_decide": may_decide, "on_mission": True})


@require_POST
def answer(request: HttpRequest, approval_id: int) -> HttpResponse:
    user, verdict = user_of(request), request.POST.get("verdict")
    approval = get_object_or_404(Approval.objects.for_user(user), pk=approval_id)
    if verdict not in get_args(Verdict):
        return HttpResponseBadRequest("The verdict is approve, allow or deny.")
    try:
        decide(approval, user, cast(Verdict, verdict), request.POST.get("reason", ""))
    except Refusal as refusal:
        return toast(str(refusal), "bad")
    return toast("Denied" if verdict == "deny" else "Approved")
