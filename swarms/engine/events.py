"""Numbered events: stored with the change that they describe, then offered to browsers."""

import asyncio
import logging
import time
from typing import Any

from django.db import transaction

from swarms.engine import bulk
from swarms.engine.background import in_background
from swarms.models import Event, Mission

log = logging.getLogger(__name__)

PUBLISH_SECONDS = 2  # or messages would pile up behind a Redis that hangs


def emit(mission_id: str, kind: str, **data: object) -> None:
    """Call this inside `locked(mission_id)`, which is what makes numbers follow commit order."""
    (number,) = bulk.increase(Mission, mission_id, {"last_event": 1})
    at = time.time()
    bulk.insert(
        Event, ("mission_id", "number", "kind", "at", "data"), [(mission_id, number, kind, at, bulk.as_json(data))]
    )
    event = {"number": number, "kind": kind, "at": at, "data": data}
    _publish_on_commit(f"mission.{mission_id}", {"type": "mission.event", "event": event})
    if kind not in ("progress", "step", "swarm"):
        _publish_on_commit("missions", {"type": "missions.changed", "mission": mission_id})


def _publish_on_commit(group: str, message: dict[str, Any]) -> None:
    transaction.on_commit(lambda: publish(group, message))


def publish(group: str, message: dict[str, Any]) -> None:
    in_background(_send(group, message), "events")


async def _send(group: str, message: dict[str, Any]) -> None:
    from channels.layers import get_channel_layer

    try:
        if layer := get_channel_layer():
            async with asyncio.timeout(PUBLISH_SECONDS):
                await layer.group_send(group, message)
    except Exception as error:  # browsers fill any gap from the database
        log.debug("An event was not published: %s", error)
