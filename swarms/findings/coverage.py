"""How much of its target a micro-agent read, judged from its tool results and never from what it says."""

import json
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from agents.errors import Refusal
from agents.internet.sites import is_address
from agents.steps import Extent, Reply, Step, ToolCall, ToolMessage, UserMessage
from agents.tools.schema import decode_arguments
from swarms.findings.values import Target

FILE_NAME = re.compile(
    r"\.(pdf|docx?|xlsx?|html?|txt|md|csv|json|xml|ya?ml|log|py|ts|go|rs|java)$|^\S+/\S*\.[a-z]\w{0,4}$", re.IGNORECASE
)
_TARGET_LINE = re.compile(r"^Target: (.+)$", re.MULTILINE)
_ROW_LINE = re.compile(r"\ATarget: .*\nThe rest of its row: (\{.*\})$", re.MULTILINE)
_DECORATION = re.compile(r"^(https?://(www\.)?|www\.|\./)|/$", re.IGNORECASE)


class Reading(NamedTuple):
    coverage: float | None = None
    blank_pages: tuple[int, ...] = ()
    error: str = ""  # set when every attempt to read the target failed, and nothing could stand in for it


def file_in_row(target: Target) -> str:
    """Where a target's name is only a label, the one other cell of its row that looks like a file."""
    files = [cell for cell in target.cells.values() if "." in cell and FILE_NAME.search(cell) and not is_address(cell)]
    return files[0] if len(files) == 1 and not (FILE_NAME.search(target.name) or is_address(target.name)) else ""


def reading_of(history: Sequence[Step], source: str, span: tuple[int, int] | None) -> Reading:
    results = [step for step in history if isinstance(step, ToolMessage) and step.name != "report"]
    extents = [result.extent for result in results if result.extent and not result.is_error]
    if own := [extent for extent in extents if extent.source == source]:
        return _measure(own, span)

    target = source or _target(history)
    bare = _bare(target)
    attempts = _attempts(history, bare)
    # A page may have been reached through a redirect, and so be stored under another name.
    names = {result.extent.source for result, exact in attempts if exact and result.extent}
    names |= {extent.source for extent in extents if not source and _is_named(_bare(extent.source), bare)}
    if names:
        readings = (_measure([extent for extent in extents if extent.source == name], span) for name in sorted(names))
        return min(readings, key=lambda reading: reading.coverage or 0)
    if any(_bare(extent.source).startswith(f"{bare}/") for extent in extents):  # a folder or a site has no length
        return Reading()

    is_page = "://" in target
    is_file = bool(source or (FILE_NAME.search(target) and "*" not in target and not is_page))
    if attempts and all(result.is_error for result, _ in attempts):
        saw_others = bool(extents) or any(result.passages for result in results if not result.is_error)
        if not saw_others or (is_file and any(exact for _, exact in attempts)):
            return Reading(0.0, error=attempts[-1][0].text or "the tool gave no reason")
    learned_nothing = all(result.is_error for result in results)
    unread = is_file or is_page or (learned_nothing and (results or is_address(target)))
    return Reading(0.0 if unread else None)


def _measure(extents: list[Extent], span: tuple[int, int] | None) -> Reading:
    total = max(extent.total_lines for extent in extents)
    first, last = (span[0], min(span[1], total)) if span else (1, total)
    seen, reached = 0, first - 1
    for start, end in sorted((extent.first_line, min(extent.last_line, last)) for extent in extents):
        seen += max(0, end - max(start - 1, reached))
        reached = max(reached, end) if end >= start else reached
    blank_pages = tuple(sorted({page for extent in extents for page in extent.blank_pages}))
    return Reading(seen / (last - first + 1) if last >= first else 1.0, blank_pages)


def _is_named(source: str, target: str) -> bool:
    """Whether a target means this source: by the end of its path, without its extension, or among other words."""
    if f"/{source}".casefold().endswith(f"/{target}".casefold().replace("\\", "/")):
        return True
    mentioned = "." in source and re.search(rf"(?<![\w./-]){re.escape(source)}(?![\w/?-]|\.\w)", target)
    return bool(mentioned) or (bool(FILE_NAME.search(source)) and PurePosixPath(source).stem == target)


def _target(history: Sequence[Step]) -> str:
    """The target's name or, where the agent went to a file or site in the target's row instead, that cell."""
    briefing = next((step.text for step in history if isinstance(step, UserMessage)), "")
    name = match[1].strip() if (match := _TARGET_LINE.search(briefing)) else ""
    if row := _ROW_LINE.search(briefing):
        calls = (call for step in history if isinstance(step, Reply) for call in step.calls)
        opened = [f"{at.casefold()}/" for call in calls if call.name in ("read", "fetch_url") for at in _places(call)]
        for cell in filter(None, (name, *json.loads(row[1]).values())):
            if any(place.startswith(f"{_bare(cell).casefold()}/") for place in opened):
                return str(cell)
    return name


def _attempts(history: Sequence[Step], target: str) -> list[tuple[ToolMessage, bool]]:
    """The results of the calls that asked for the target, each with whether it asked for exactly that."""
    attempts, calls = [], {}
    for step in history:
        if isinstance(step, Reply):
            calls = {call.id: call for call in step.calls}
        elif isinstance(step, ToolMessage) and step.call_id in calls and target:
            places = _places(calls[step.call_id])
            if any(target.casefold() in place.casefold() for place in places):
                attempts.append((step, target in places))
    return attempts


def _places(call: ToolCall) -> list[str]:
    try:
        arguments = decode_arguments(call.arguments, {})
    except Refusal:
        return []
    return [_bare(place) for key in ("path", "url", "source", "query") if isinstance(place := arguments.get(key), str)]


def _bare(place: str) -> str:
    return _DECORATION.sub("", place.partition("#")[0].strip() if "://" in place else place.strip())
