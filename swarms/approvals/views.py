from typing import Any, cast, get_args

from django.core.paginator import Paginator
from django.db.models import Case, F, QuerySet, TextField, When
from django.db.models.functions import Left, Length
from django.db.models.lookups import GreaterThan
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRedirect

from agents.errors import Refusal
from swarms.approvals.deciding import Verdict, decide
from swarms.approvals.models import Approval
from swarms.models import Mission
from swarms.web.access import may_control, toast, user_of, watched_mission

SHOWN = 25
LISTED_LENGTH = 8000  # of a preview; a longer one is whole only on a page of its own
OPENING_LENGTH = 400


def inbox(request: HttpRequest) -> HttpResponse:
    approvals = Approval.objects.for_user(user_of(request)).select_related("mission")
    decided = _abridged(approvals.exclude(status=Approval.Status.PENDING).order_by("-pk"))
    context = {"page": Paginator(decided, SHOWN).get_page(request.GET.get("page")), "may_decide": True}
    template = "approvals/lists.html" if "HX-Request" in request.headers else "approvals/inbox.html"
    return render(request, template, context | _first(approvals.pending()))


def panel(request: HttpRequest, mission_id: str) -> HttpResponse:
    mission = watched_mission(request, mission_id, by_rights=True)
    context = _first(Approval.objects.pending().filter(mission=mission))
    may_decide = context["pending"] and may_control(request, mission)
    return render(request, "approvals/pending.html", context | {"may_decide": may_decide, "on_mission": True})


def one(request: HttpRequest, approval_id: int) -> HttpResponse:
    if request.method == "POST":
        return _answer(request, get_object_or_404(Approval.objects.for_user(user_of(request)), pk=approval_id))
    visible = Approval.objects.filter(mission__in=Mission.objects.visible_to(user_of(request)))
    approval = get_object_or_404(visible.annotate(shown=F("preview")), pk=approval_id)
    context = {"approval": approval, "may_decide": may_control(request, approval.mission)}
    return render(request, "approvals/one.html", context)


def _answer(request: HttpRequest, approval: Approval) -> HttpResponse:
    if (verdict := request.POST.get("verdict")) not in get_args(Verdict):
        return HttpResponseBadRequest("The verdict is approve, allow or deny.")
    try:
        decide(approval, user_of(request), cast(Verdict, verdict), request.POST.get("reason", ""))
    except Refusal as refusal:
        return toast(str(refusal), "bad")
    if "alone" in request.POST:
        return HttpResponseClientRedirect(approval.mission.get_absolute_url())
    return toast("Denied" if verdict == "deny" else "Approved")


def _first(pending: QuerySet[Approval]) -> dict[str, Any]:
    first = list(_abridged(pending)[:SHOWN])
    return {"pending": first, "more": first and pending.count() - len(first)}


def _abridged(approvals: QuerySet[Approval]) -> QuerySet[Approval]:
    is_cut = GreaterThan(Length("preview"), LISTED_LENGTH)
    shown = Case(When(is_cut, Left("preview", OPENING_LENGTH)), default="preview", output_field=TextField())
    return approvals.defer("preview").annotate(shown=shown, is_cut=is_cut)
