from typing import Any, Literal

import pydantic
from django.http import HttpRequest, HttpResponseBase
from ninja import Query, Router

from swarms.api import orders, shapes, state
from swarms.api.rest.base import caller
from swarms.missions.summary import result_summary
from swarms.models import LeadRow, Swarm
from swarms.tables import query
from swarms.tables.export import FORMATS, download

SWARM = "/missions/{mission_id}/swarms/{number}"
FILE = {"description": "The file", "content": {each.media_type: {} for each in FORMATS.values()}}

router = Router(tags=["Results"])


class Selecting(pydantic.BaseModel):
    filter: str = pydantic.Field("", description='Such as: status = failed or (amount > 100 and party ~ "acme")')
    search: str = pydantic.Field("", description="Text to look for, in any case.")
    sort: str = pydantic.Field("", description="A column; -column for descending order.")

    def as_query(self) -> query.Query:
        return query.Query(self.filter, self.search, self.sort)


@router.get(f"{SWARM}/results", response=shapes.Page[shapes.Result])
def list_results(
    request: HttpRequest, mission_id: str, number: int, selecting: Query[Selecting], paging: Query[orders.Paging]
) -> Any:
    """A swarm's rows, in target order unless sorted."""
    count, page = query.find_page(_swarm(request, mission_id, number), selecting.as_query(), paging.window)
    return {"count": count, "items": list(map(result_summary, page))}


@router.get(f"{SWARM}/leads", response=shapes.Page[shapes.PlacedLead])
def list_leads(
    request: HttpRequest, mission_id: str, number: int, selecting: Query[Selecting], paging: Query[orders.Paging]
) -> Any:
    """A swarm's leads, the most confident first unless sorted."""
    count, page = query.find_page(_swarm(request, mission_id, number), selecting.as_query(), paging.window, leads=True)
    return {"count": count, "items": list(map(_placed, page))}


@router.get(f"{SWARM}/export.{{extension}}", openapi_extra={"responses": {200: FILE}})
def export(
    request: HttpRequest,
    mission_id: str,
    number: int,
    extension: Literal["csv", "xlsx", "jsonl", "md"],
    selecting: Query[Selecting],
) -> HttpResponseBase:
    """All the matching rows as a file, with their evidence."""
    return download(request, _swarm(request, mission_id, number), extension, selecting.as_query())


def _swarm(request: HttpRequest, mission_id: str, number: int) -> Swarm:
    return state.numbered_swarm(state.visible(caller(request), mission_id), number)


def _placed(row: LeadRow) -> dict[str, Any]:
    lead = row.result.finding.leads[row.number]
    place = {"position": row.result.position, "target": row.result.target}
    return place | {"claim": lead.claim, "confidence": lead.confidence, "evidence": lead.evidence}
