from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from agents.errors import Refusal
from swarms.models.mission import DEFAULT_BUDGET_USD
from swarms.teams import builder, library
from swarms.teams.adapter import adapt_texts
from swarms.teams.drawing import Drawing, live_drawing
from swarms.teams.forms import GoalForm
from swarms.teams.graph import Team
from swarms.teams.launching import member_heads, start_team
from swarms.teams.models import SavedTeam, is_team
from swarms.web.access import refusal_as_message, user_of, visible_mission, watched_mission

TEAMS_SHOWN = 12  # each is read and checked


def team_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(library.entries(user_of(request)), TEAMS_SHOWN).get_page(request.GET.get("page"))
    return render(request, "teams/list.html", {"page": page})


def team_page(request: HttpRequest, name: str) -> HttpResponse:
    with refusal_as_message(request):
        entry = library.find_entry(name, user_of(request))
        team = entry.load()
        return _review(request, team, {"goal": team.description}, entry=entry)
    return redirect("teams:list")


@require_POST
def delete(request: HttpRequest, name: str) -> HttpResponse:
    get_object_or_404(SavedTeam.objects.for_user(user_of(request)), name=name).delete()
    messages.success(request, "The team was deleted. Its missions are kept.")
    return redirect("teams:list")


def build(request: HttpRequest) -> HttpResponse:
    form, problem = GoalForm(user_of(request), request.POST or None, initial={"budget": builder.BUDGET_USD}), ""
    if form.is_bound:
        try:
            return redirect(builder.start_builder(form.launch_request()))
        except Refusal as refusal:
            problem = str(refusal)
    return render(request, "teams/build.html", {"form": form, "problem": problem})


def proposal(request: HttpRequest, mission_id: str, number: int) -> HttpResponse:
    """Its address names one proposal, so that what runs is what was reviewed, whatever the builder says later."""
    mission = visible_mission(request, mission_id)
    if (files := builder.proposals_of(mission).get(number)) is None:
        raise Http404
    team = adapt_texts(files)
    name = request.POST.get("name", slugify(team.title)).strip()
    if "name" in request.POST:
        with refusal_as_message(request):
            library.save_team(name, files, user_of(request))
            messages.success(request, "The team was saved.")
            return redirect("teams:team", name)
    initial = {"goal": mission.goal, "workspace": mission.workspace and mission.workspace.name}
    return _review(request, team, initial, proposed_in=mission, name=name)


def _review(request: HttpRequest, team: Team, initial: dict[str, Any], **context: Any) -> HttpResponse:
    """A team's graph and members, with the form that runs it."""
    posted = request.POST if "goal" in request.POST else None
    form = GoalForm(user_of(request), posted, initial=initial | {"budget": f"{DEFAULT_BUDGET_USD:g}"})
    heads = {}
    try:
        heads = member_heads(team)
        if form.is_bound:
            return redirect(start_team(team, form.launch_request(request.FILES.getlist("files"))))
    except Refusal as refusal:
        context["problem"] = str(refusal)
    members = [(member, heads.get(member.name)) for member in team.members]
    context |= {"team": team, "drawing": Drawing(team), "members": members, "form": form}
    return render(request, "teams/team.html", context)


def panel(request: HttpRequest, mission_id: str) -> HttpResponse:
    if not is_team(mission := watched_mission(request, mission_id)):
        raise Http404
    return render(request, "teams/panel.html", {"drawing": live_drawing(mission)})


def proposal_panel(request: HttpRequest, mission_id: str) -> HttpResponse:
    mission = visible_mission(request, mission_id)
    if not (proposals := builder.proposals_of(mission)):
        return HttpResponse()
    number, files = proposals.popitem()
    context = {"mission": mission, "number": number, "drawing": Drawing(adapt_texts(files))}
    return render(request, "teams/proposed.html", context)
