"""What the buttons of a mission's page do."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agents.errors import Refusal
from swarms.findings.fields import parse_fields
from swarms.findings.text import storable
from swarms.missions import control
from swarms.missions.deletion import delete_mission
from swarms.missions.launch import Launch, launch
from swarms.missions.sharing import share_with, unshare
from swarms.models import Mission
from swarms.web.access import controlled_mission, refusal_as_message, toast, user_of


class BudgetForm(forms.Form):
    budget_usd = forms.FloatField(required=False)
    budget_tokens = forms.IntegerField(required=False, max_value=10**15)


def _button(act: Callable[[HttpRequest, Mission], None]) -> Callable[..., HttpResponse]:
    """A view that acts on a mission which the person controls, and goes back to its page."""

    @require_POST
    @wraps(act)
    def view(request: HttpRequest, mission_id: str) -> HttpResponse:
        mission = controlled_mission(request, mission_id)
        with refusal_as_message(request):
            act(request, mission)
        return redirect(mission)

    return view


@_button
def stop(request: HttpRequest, mission: Mission) -> None:
    control.stop(mission)


@_button
def pause(request: HttpRequest, mission: Mission) -> None:
    control.pause(mission)


@_button
def resume(request: HttpRequest, mission: Mission) -> None:
    form = BudgetForm(request.POST)
    if not form.is_valid():
        raise Refusal("Write the budget as a plain number, such as 10.")
    control.resume(mission, **form.cleaned_data)


@_button
def retry(request: HttpRequest, mission: Mission) -> None:
    control.retry_failed(mission)


@require_POST
def steer(request: HttpRequest, mission_id: str) -> HttpResponse:
    try:
        control.steer(controlled_mission(request, mission_id), request.POST.get("text", ""))
    except Refusal as refusal:
        return toast(str(refusal), "bad")
    return HttpResponse(status=204)


def share(request: HttpRequest, mission_id: str) -> HttpResponse:
    mission = controlled_mission(request, mission_id)
    name, problem = storable(request.POST.get("username", "")).strip(), ""
    if "remove" in request.POST:
        unshare(mission, name)
    elif request.method == "POST":
        try:
            share_with(mission, name)
        except Refusal as refusal:
            problem = str(refusal)
    context = {"mission": mission, "people": mission.shared_with.order_by("username"), "problem": problem}
    return render(request, "web/mission/share.html", context | {"name": name if problem else ""})


@require_POST
def delete(request: HttpRequest, mission_id: str) -> HttpResponse:
    mission = controlled_mission(request, mission_id)
    with refusal_as_message(request):
        delete_mission(mission)
        messages.success(request, "The mission was deleted.")
        return redirect("web:missions")
    return redirect(mission)


@require_POST
def sample(request: HttpRequest) -> HttpResponse:
    from agents.demo import SAMPLE

    with refusal_as_message(request):
        fields = parse_fields(SAMPLE.fields)
        mission = launch(Launch(SAMPLE.goal, user_of(request), folder=SAMPLE.folder, fields=fields, model="demo/rules"))
        return redirect(mission)
    return redirect("overview")
