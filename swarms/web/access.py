"""What every view needs: who is asking, the mission that they may reach, and a way to say no."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django_htmx.http import trigger_client_event

from agents.errors import Refusal
from swarms.models import Mission
from swarms.web.refreshes import Company
from swarms.web.viewers import viewers


def user_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def visible_mission(request: HttpRequest, mission_id: str) -> Mission:
    return get_object_or_404(Mission.objects.visible_to(user_of(request)).select_related("budget"), pk=mission_id)


def watched_mission(request: HttpRequest, mission_id: str, *, by_rights: bool = False) -> Mission:
    """As `visible_mission`, for a view that answers the same to all who may see the mission, and does not stream.

    Their browsers' refreshes are then made once and shared. With `by_rights`, the answer may depend on whether the
    person is staff and whether they own the mission, and is shared only among those who are alike in both.
    """
    mission = visible_mission(request, mission_id)

    def rights(user: User) -> object:
        return by_rights and (user.is_staff, user.pk == mission.owner_id)

    if isinstance(company := getattr(request, "scope", {}).get("company"), Company):
        company.admitted = {
            key
            for key, viewer in viewers(company.session_keys, [mission.pk]).items()
            if viewer.missions and rights(viewer.user) == rights(user_of(request))
        }
    return mission


def controlled_mission(request: HttpRequest, mission_id: str) -> Mission:
    return get_object_or_404(Mission.objects.controlled_by(user_of(request)).select_related("budget"), pk=mission_id)


def may_control(request: HttpRequest, mission: Mission) -> bool:
    return Mission.objects.controlled_by(user_of(request)).filter(pk=mission.pk).exists()


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    """Ends the block at a Refusal, and shows it at the top of the next page."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


def toast(text: str, tone: str = "good") -> HttpResponse:
    """Answers an htmx request with a passing message, leaving the page as it is."""
    response = HttpResponse(status=422 if tone == "bad" else 204)
    return trigger_client_event(response, "toast", {"text": text, "tone": tone})
