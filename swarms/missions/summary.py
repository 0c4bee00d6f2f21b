"""A mission as JSON, for `--json` and the API."""

from collections.abc import Iterator
from typing import Any

import msgspec
from django.db.models import QuerySet
from django.db.models.functions import Left
from msgspec.structs import asdict

from swarms.models import Mission, Result, Swarm


def briefly(missions: QuerySet[Mission]) -> list[dict[str, Any]]:
    rows = missions.values_list("pk", "head_name", "status", "created", Left("goal", 200))
    return [dict(zip(("id", "head", "status", "created", "goal"), row, strict=True)) for row in rows]


def mission_summary(mission: Mission) -> dict[str, Any]:
    """Everything but the swarms."""
    return {
        "id": mission.pk,
        "head": mission.head_name,
        "goal": mission.goal,
        "status": mission.status,
        "paused_for": mission.paused_for or None,
        "answer": mission.answer,
        "error": mission.error or None,
        "usage": mission.usage,
        "demo": mission.is_demo,
    }


def swarm_summary(swarm: Swarm) -> dict[str, Any]:
    """Everything but the results."""
    return {"number": swarm.number, "size": swarm.size, "digest": swarm.digest, "usage": swarm.usage}


def result_summary(result: Result) -> dict[str, Any]:
    finding = result.finding
    return {
        "position": result.position,
        "target": result.target,
        "cells": dict(result.cells),
        "status": finding.status,
        "summary": finding.summary,
        "fields": finding.fields,
        "evidence": {name: asdict(evidence) for name, evidence in finding.evidence.items()},
        "unsupported": finding.unsupported,
        "leads": [
            {"claim": lead.claim, "confidence": lead.confidence, "evidence": [asdict(e) for e in lead.evidence]}
            for lead in finding.leads
        ],
        "coverage": finding.coverage,
        "read_in_full": finding.read_in_full,
        "blank_pages": finding.blank_pages,
        "disagreements": msgspec.to_builtins(finding.disagreements),
        "error": finding.error or None,
    }


def stream_mission(mission: Mission) -> Iterator[bytes]:
    """The whole mission as one JSON object, a row at a time."""
    encode = msgspec.json.encode
    related = [mission_summary(other) for other in mission.later_relatives()]
    yield encode(mission_summary(mission) | {"related": related})[:-1] + b',"swarms":['
    for place, swarm in enumerate(mission.swarms.all()):
        yield b"," * (place > 0) + encode(swarm_summary(swarm))[:-1] + b',"results":['
        for index, result in enumerate(swarm.results.iterator()):
            yield b"," * (index > 0) + encode(result_summary(result))
        yield b"]}"
    yield b"]}"
