"""The table on a mission's page, the evidence behind its cells, and its downloads."""

import sys
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from agents.errors import Refusal
from swarms.findings.text import as_text
from swarms.findings.values import Evidence, Finding
from swarms.models import LeadRow, Mission, Result, Swarm
from swarms.tables import wording
from swarms.tables.columns import Columns
from swarms.tables.export import FORMATS, download
from swarms.tables.query import Query, find_page
from swarms.web.access import visible_mission, watched_mission

PAGE_SIZE = 25


def results(request: HttpRequest, mission_id: str, number: int) -> HttpResponse:
    swarm, query = _swarm(watched_mission(request, mission_id), number), _query(request)
    leads = request.GET.get("tab") == "leads"
    context = {"swarm": swarm, "query": query, "leads": leads, "formats": FORMATS, "lead_count": swarm.leads.count()}
    try:
        page, shown = _page(swarm, query, request.GET.get("page"), leads)
    except Refusal as refusal:
        return render(request, "tables/results.html", context | {"problem": str(refusal)})
    context |= {
        "page": page,
        "headers": _headers(swarm, query.sort, leads),
        "rows": [_lead_row(row) if leads else _result_row(swarm, row) for row in shown],
    }
    return render(request, "tables/results.html", context)


def evidence(request: HttpRequest, mission_id: str, number: int, position: int) -> HttpResponse:
    """What stands behind one cell (?field=) or one lead (?lead=)."""
    swarm = _swarm(visible_mission(request, mission_id), number)
    result = get_object_or_404(swarm.results, position=position)
    finding, name = result.finding, request.GET.get("field", "")
    lead = {str(index): lead for index, lead in enumerate(finding.leads)}.get(request.GET.get("lead", ""))
    if lead:
        claims = [_claim(lead.claim, *lead.evidence)]
    elif name in finding.disagreements:
        claims = [_claim(side.value, side.evidence) for side in finding.disagreements[name]]
    elif finding.fields.get(name) is not None:
        claims = [_claim(finding.fields[name], finding.evidence.get(name))]
    else:
        claims = []
    context = _result_row(swarm, result) | {"swarm": swarm, "title": name or "Lead", "claims": claims}
    return render(request, "tables/evidence.html", context)


def export(request: HttpRequest, mission_id: str, number: int, extension: str) -> HttpResponseBase:
    swarm = _swarm(visible_mission(request, mission_id), number)
    try:
        return download(request, swarm, extension, _query(request))
    except Refusal as refusal:
        return HttpResponseBadRequest(str(refusal), content_type="text/plain; charset=utf-8")


def _swarm(mission: Mission, number: int) -> Swarm:
    return get_object_or_404(mission.swarms.defer("prefix", "head_snapshot"), number=number)


def _query(request: HttpRequest) -> Query:
    return Query(*(request.GET.get(name, "") for name in ("filter", "search", "sort")))


def _page(swarm: Swarm, query: Query, asked: object, leads: bool) -> tuple[Page[int], list[Any]]:
    """The page asked for, or else the nearest that exists, and its rows."""
    number = Paginator(range(sys.maxsize), PAGE_SIZE).get_page(str(asked)).number
    count, rows = find_page(swarm, query, slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE), leads=leads)
    page = Paginator(range(count), PAGE_SIZE).get_page(number)
    return (page, rows) if page.number == number else _page(swarm, query, page.number, leads)


def _headers(swarm: Swarm, sort: str, leads: bool) -> list[dict[str, Any]]:
    columns = Columns(swarm.fields, leads)
    labels = {"row": "#", "target": "Target"}
    if leads:
        labels |= {"claim": "Lead", "confidence": "Confidence", "verified": "Evidence"}
    else:
        labels |= {"status": "Status", **{column.key: column.field.name for column in columns.fields}}
        labels |= {"coverage": "Read", "summary": "Summary"}
    return [
        {
            "label": label,
            "sort": f"-{key}" if sort == key else key,
            "order": {key: "ascending", f"-{key}": "descending"}.get(sort),
            "numeric": columns[key].field.type in ("number", "integer"),
        }
        for key, label in labels.items()
    ]


def _result_row(swarm: Swarm, result: Result) -> dict[str, Any]:
    cells = [_cell(result.finding, field.name) | {"field": field} for field in swarm.fields]
    return {"result": result, "cells": cells, "read": wording.share_read(result.coverage)}


def _cell(finding: Finding, name: str) -> dict[str, Any]:
    text = as_text(finding.fields.get(name))
    return {"text": text, "check": wording.check_of(finding, name), "disputed": name in finding.disagreements}


def _lead_row(lead: LeadRow) -> dict[str, Any]:
    return {"result": lead.result, "lead": lead}


def _claim(value: Any, *evidence: Evidence | None) -> dict[str, Any]:
    return {"text": as_text(value), "quotes": [(item, wording.place_of(item)) for item in evidence if item]}
