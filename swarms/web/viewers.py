"""Who is behind each of many browsers, and what they may see, in a fixed number of queries."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from channels.db import database_sync_to_async
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from swarms.models import Mission

GATHER_SECONDS = 0.005


@dataclass(frozen=True)
class Viewer:
    user: User
    missions: dict[str, int]  # those that they may see, each with its last event's number


def viewers(session_keys: Collection[str], mission_ids: Collection[str]) -> dict[str, Viewer]:
    """By session key. It must agree with `Mission.objects.visible_to`, which answers for one person."""
    if not (users := _signed_in(session_keys)):
        return {}
    missions = list(Mission.objects.filter(pk__in=mission_ids).order_by().values_list("pk", "owner", "last_event"))
    shares = set(Mission.shared_with.through.objects.filter(mission__in=mission_ids).values_list("mission", "user"))

    def seen_by(user: User) -> dict[str, int]:
        return {
            pk: last for pk, owner, last in missions if user.is_staff or user.pk == owner or (pk, user.pk) in shares
        }

    return {key: Viewer(user, seen_by(user)) for key, user in users.items()}


def _signed_in(session_keys: Collection[str]) -> dict[str, User]:
    """As Django's `get_user`: the session is unexpired, its person is active, and their password has not changed."""
    sound = [key for key in session_keys if key.isalnum()]  # one bad cookie must not fail the query for all
    sessions = Session.objects.filter(pk__in=sound, expire_date__gt=timezone.now())
    claims = {session.pk: claim for session in sessions if SESSION_KEY in (claim := session.get_decoded())}
    users = User.objects.filter(is_active=True).in_bulk({claim[SESSION_KEY] for claim in claims.values()})
    return {
        key: user
        for key, claim in claims.items()
        if (user := users.get(int(claim[SESSION_KEY])))
        and constant_time_compare(claim.get(HASH_SESSION_KEY, ""), user.get_session_auth_hash())
    }


class Roll:
    """One call of `viewers`, which sockets can join until it begins."""

    open: "Roll | None" = None

    def __init__(self) -> None:
        self.session_keys: set[str] = set()
        self.mission_ids: set[str] = set()
        self.found = asyncio.create_task(self._call())

    async def _call(self) -> dict[str, Viewer]:
        try:
            await asyncio.sleep(GATHER_SECONDS)
        finally:
            Roll.open = None
        return await database_sync_to_async(viewers)(self.session_keys, self.mission_ids)


async def viewer_now(session_key: str, mission_ids: Collection[str]) -> Viewer | None:
    """Read after this call is made, together with whatever else is asked at the same moment."""
    roll = Roll.open = Roll.open or Roll()
    roll.session_keys.add(session_key)
    roll.mission_ids.update(mission_ids)
    return (await asyncio.shield(roll.found)).get(session_key)
