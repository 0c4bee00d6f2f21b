"""A swarm's results as a file: streamed to a browser, or written to a path."""

import csv
import io
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from msgspec.structs import asdict

from agents.errors import Refusal
from swarms.findings.text import as_text, quoted
from swarms.models import Swarm
from swarms.tables import wording
from swarms.tables.markdown import markdown
from swarms.tables.query import EVERYTHING, Query, select_results
from swarms.tables.selection import Record, Selection
from swarms.tables.sheets import Cell, leads_sheet, results_sheet
from swarms.tables.workbook import workbook

CHUNK = 1 << 16

_FORMULA = re.compile(r"(?![+-][\d.,]+\Z)(?:[\t\r]|\s*[=+@＝＋－＠-])")


def _as_json(names: list[str], result: Record) -> dict[str, Any]:
    """A row as JSON, with every key present."""
    finding = result.finding
    return {
        "row": result.position + 1,
        "target": result.target,
        "input": result.cells,
        "status": finding.status,
        "summary": finding.summary,
        "fields": {name: finding.fields.get(name) for name in names},
        "checks": {name: wording.check_of(finding, name) for name in names},
        "evidence": {name: asdict(finding.evidence[name]) for name in names if name in finding.evidence},
        "disagreements": {
            name: [{"value": side.value, "evidence": side.evidence and asdict(side.evidence)} for side in sides]
            for name, sides in finding.disagreements.items()
        },
        "leads": [
            {"claim": lead.claim, "confidence": lead.confidence, "evidence": list(map(asdict, lead.evidence))}
            for lead in finding.leads
        ],
        "coverage": finding.coverage,
        "blank_pages": finding.blank_pages,
        "error": finding.error,
        "cause": finding.cause,
    }


def _jsonl(results: Selection) -> Iterator[bytes]:
    label = {"model": wording.DEMO_LABEL} if results.swarm.mission.is_demo else {}
    names = [field.name for field in results.swarm.fields]
    return (msgspec.json.encode(_as_json(names, result) | label) + b"\n" for result in results)


def _csv(results: Selection) -> Iterator[bytes]:
    sheet, line = results_sheet(results), io.StringIO()
    writer = csv.writer(line)
    yield "\ufeff".encode()  # without it Excel misreads UTF-8
    header: list[Cell] = [*sheet.header]
    for row in chain([header], sheet.rows):
        writer.writerow(map(_defused, row))
        yield line.getvalue().encode()
        line.seek(0)
        line.truncate()


def _defused(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if cell and _FORMULA.match(cell) else cell
    return as_text(cell) if isinstance(cell, bool) else cell


def _xlsx(results: Selection) -> Iterator[bytes]:
    return workbook(results_sheet(results), leads_sheet(results))


class Format(NamedTuple):
    label: str
    media_type: str
    write: Callable[[Selection], Iterator[bytes]]


FORMATS = {
    "csv": Format("CSV", "text/csv; charset=utf-8", _csv),
    "xlsx": Format("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _xlsx),
    "jsonl": Format("JSON Lines", "application/jsonl", _jsonl),
    "md": Format("Markdown report", "text/markdown; charset=utf-8", markdown),
}


def export(swarm: Swarm, extension: str, query: Query = EVERYTHING) -> Iterator[bytes]:
    """The file, in chunks. A wrong format or query is refused at once, before the first of them."""
    return _chunks(_format(extension).write(Selection(swarm, select_results(swarm, query))))


def download(request: HttpRequest, swarm: Swarm, extension: str, query: Query = EVERYTHING) -> StreamingHttpResponse:
    chunks = export(swarm, extension, query)
    name = f"hydra-{'demo-' * swarm.mission.is_demo}{swarm.mission_id}-{swarm.number}.{extension}"
    return StreamingHttpResponse(
        # Under ASGI, Django would gather a plain iterator into memory before sending any of it.
        _in_thread(chunks) if isinstance(request, ASGIRequest) else chunks,
        content_type=_format(extension).media_type,
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def check_destination(path: Path) -> None:
    """Refuse, before a mission is spent on it, a path to which no export could be written."""
    _format(path.suffix[1:])
    if path.is_dir() or not path.parent.is_dir():
        raise Refusal(f"Cannot write {path}. Name a file in a folder that exists.")


def write_export(swarm: Swarm, path: Path, query: Query = EVERYTHING) -> None:
    """Write the format that the path's extension names. A file already there is replaced only by a whole one."""
    check_destination(path)
    draft = path.with_name(f".{path.name}.{swarm.mission_id}")
    try:
        with draft.open("wb") as file:
            file.writelines(export(swarm, path.suffix[1:], query))
        draft.replace(path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}. The results are still in the dashboard.") from None
    finally:
        draft.unlink(missing_ok=True)


def _format(extension: str) -> Format:
    if extension.lower() not in FORMATS:
        raise Refusal(f"There is no export format {quoted(extension)}. Use one of: .{', .'.join(FORMATS)}.")
    return FORMATS[extension.lower()]


def _chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


async def _in_thread(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    while chunk := await sync_to_async(lambda: next(chunks, b""))():
        yield chunk
