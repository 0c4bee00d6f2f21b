from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRedirect

from agents.errors import Refusal
from agents.heads.resolver import resolve_heads
from agents.steps import Reply
from swarms.forks.comparing import Comparison
from swarms.forks.forking import fork
from swarms.forks.models import family_id, members
from swarms.models import Mission, Run
from swarms.web.access import controlled_mission, toast, user_of, visible_mission

ROWS_PER_PAGE = 50
DEEPEST_INDENT = 8

Nodes = list[dict[str, object]]


class ForkForm(forms.Form):
    goal = forms.CharField(widget=forms.Textarea({"rows": 4}))
    head = forms.ChoiceField()

    def __init__(self, request: HttpRequest, source: Mission) -> None:
        super().__init__(request.POST or None, initial={"goal": source.goal, "head": source.head_name})
        names = dict.fromkeys([*resolve_heads(), source.head_name])
        self.fields["head"] = forms.ChoiceField(choices=[(name, name) for name in names])


def fork_at(request: HttpRequest, mission_id: str, number: int) -> HttpResponse:
    source = controlled_mission(request, mission_id)
    step = sum(isinstance(step, Reply) for step in Run.objects.get(pk=source.pk).history()[: number + 1])
    form = ForkForm(request, source)
    if not form.is_valid():
        return render(request, "forks/dialog.html", {"form": form, "step": step})
    try:
        branch = fork(
            source, step, goal=form.cleaned_data["goal"].replace("\r\n", "\n"), head=form.cleaned_data["head"]
        )
    except Refusal as refusal:
        return toast(str(refusal), "bad")
    return HttpResponseClientRedirect(branch.get_absolute_url())


def family(request: HttpRequest, mission_id: str) -> HttpResponse:
    mission = visible_mission(request, mission_id)
    visible = Mission.objects.visible_to(user_of(request)) & members(family_id(mission))
    roots: Nodes = []
    places: dict[str | None, tuple[Nodes, int]] = {}  # where each mission's branches go, and how deep that is
    for branch in (branches := visible.select_related("fork")):
        siblings, depth = places.get(branch.fork.source_id if hasattr(branch, "fork") else None, (roots, 0))
        below: Nodes = []
        siblings.append({"branch": branch, "below": below})
        places[branch.pk] = (below, depth + 1) if depth < DEEPEST_INDENT else (siblings, depth)
    return render(request, "forks/family.html", {"mission": mission, "nodes": roots if len(branches) > 1 else []})


def comparison(request: HttpRequest, mission_id: str, other_id: str) -> HttpResponse:
    left, right = visible_mission(request, mission_id), visible_mission(request, other_id)
    if family_id(left) != family_id(right):
        raise Http404
    sides = [(side, side.swarms.filter(parent=side.pk).defer("prefix").last()) for side in (left, right)]
    compared = Comparison(sides[0][1], sides[1][1])
    page = Paginator(compared.differing, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"sides": sides, "page": page, "rows": compared.changes(list(page)), "alike": compared.alike}
    return render(request, "forks/compare.html", context)
