"""Letting others look at a mission. Only its owner and staff may act on it."""

from django.contrib.auth.models import User

from agents.errors import Refusal
from swarms.models import Mission


def share_with(mission: Mission, username: str) -> None:
    if not (person := User.objects.filter(username=username, is_active=True).first()):
        raise Refusal(f"Nobody signs in as “{username}”. Check the spelling, or ask staff to add them.")
    mission.shared_with.add(person)


def unshare(mission: Mission, username: str) -> None:
    mission.shared_with.remove(*mission.shared_with.filter(username=username))
