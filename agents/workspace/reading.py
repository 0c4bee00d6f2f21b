"""The tools that look at files: read, ls, find and grep."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from agents.documents.formats import kind_of
from agents.documents.pool import EXTRACTORS, SEARCHERS, Overran
from agents.documents.store import entry_for
from agents.documents.text import LONGEST_LINE, Text
from agents.errors import Refusal
from agents.steps import Extent, Passage
from agents.tools.tool import Context, Output, tool
from agents.workspace import search
from agents.workspace.folder import NO_FOLDER, Folder, Place
from agents.workspace.search import Count, GrepArguments

T = TypeVar("T")

MAX_LINES = 2000
MAX_CHARS = 50_000
MAX_ENTRIES = 500
MAX_PATHS = 1000
NOTICE_CHARS = 300
SEARCH_SECONDS = 30
QUEUE_SECONDS = 3600  # a swarm may line up for workers or at a site; each job has its own, short limit
BULK_EXTRACT_SECONDS = 60


class ReadArguments(Struct):
    path: str
    offset: Annotated[Count | None, Meta(description="The first line, from 1")] = None
    limit: Annotated[Count | None, Meta(description="How many lines")] = None
    raw: Annotated[bool | None, Meta(description="The source of HTML, not its text")] = None


class LsArguments(Struct):
    path: str | None = None
    limit: Count | None = None


class FindArguments(Struct):
    pattern: Annotated[str, Meta(description="A glob, such as *.pdf or src/**/*.py")]
    path: Annotated[str | None, Meta(description="The folder to search")] = None
    limit: Count | None = None


def folder_of(context: Context) -> Folder:
    return context.need(Folder, NO_FOLDER)


def room_in(context: Context) -> int:
    """The characters that a result may fill, leaving space for its notices."""
    limit = min(MAX_CHARS, context.output_limit)
    return max(limit - NOTICE_CHARS, limit // 2)


@tool(ReadArguments, timeout=QUEUE_SECONDS)
async def read(context: Context, arguments: ReadArguments) -> Output:
    """Read a text, PDF, DOCX, XLSX or HTML file: up to 2,000 lines or 50 KB. Go on with offset."""
    folder = folder_of(context)
    place = folder.locate(arguments.path)
    text = await folder.text(place, raw=bool(arguments.raw))
    shown = excerpt(place.name, text, arguments.offset or 1, room_in(context), arguments.limit)
    if text.from_markup:
        return replace(shown, text=shown.text + "\n[This is the page's text. Set raw to see its HTML source.]")
    if arguments.raw and kind_of(place.real) == "html" and (page := await folder.text(place)).from_markup:
        # Coverage is counted in lines of the text, all of which are in the whole source.
        whole = shown.extent == Extent(place.name, 1, text.total_lines, text.total_lines)
        return replace(shown, extent=Extent(place.name, 1, page.total_lines, page.total_lines) if whole else None)
    return shown


def excerpt(source: str, text: Text, first: int, room: int, limit: int | None = None) -> Output:
    """The lines from `first` on that fit in `room` characters, with the way to go on."""
    if not (total := text.total_lines):
        return Output("[The file is empty.]", extent=Extent(source, 1, 0, 0))
    if first > total:
        raise Refusal(f"The offset {first} is past the end of {source}, which has {total} lines.")
    last = min(first + min(limit or MAX_LINES, MAX_LINES) - 1, text.last_line_within(first, room))
    start, end = text.extent_of(first, last)
    shown = text.body[start:end]
    if last < total:
        shown += f"\n[Lines {first}-{last} of {total}. Use offset={last + 1} to continue.]"
        if text.is_folded_before(end):
            shown += f"\n[A line of over {LONGEST_LINE} characters counts as several.]"
    passages = [Passage(source, left - start, right - start, *at) for left, right, *at in text.verbatim(start, end)]
    return Output(shown, passages=tuple(passages), extent=Extent(source, first, last, total, text.blank_pages))


@tool(LsArguments, timeout=QUEUE_SECONDS)
async def ls(context: Context, arguments: LsArguments) -> Output:
    """List a folder of the workspace. The names of folders end with a slash."""
    limit = arguments.limit or MAX_ENTRIES
    names = await _search(context, search.list_folder, folder_of(context), arguments.path or "", limit + 1)
    return _listing(context, names, limit, "The folder is empty.")


@tool(FindArguments, timeout=QUEUE_SECONDS)
async def find(context: Context, arguments: FindArguments) -> Output:
    """Find files by glob. A pattern without a slash matches at any depth. Obeys .gitignore."""
    limit = arguments.limit or MAX_PATHS
    names = await _search(
        context, search.find_files, folder_of(context), arguments.path or "", arguments.pattern, limit + 1
    )
    return _listing(context, names, limit, "No files match.")


@tool(GrepArguments, timeout=QUEUE_SECONDS)
async def grep(context: Context, arguments: GrepArguments) -> Output:
    """Search inside files, documents included. Shows up to 100 matches as path:line: text. Obeys .gitignore."""
    folder, room = folder_of(context), room_in(context)
    matches = await _search(context, search.find_matches, folder, arguments, room, {})
    if matches.unextracted:
        named = not folder.locate(arguments.path or "").is_folder
        unsaved = await _extract(folder, matches.unextracted, must_succeed=named)
        matches = await _search(context, search.find_matches, folder, arguments, room, unsaved)
    shown = matches.text or ("" if matches.full else "No matches.\n")
    if matches.full:
        shown += f"[Stopped after {matches.count} matches. Narrow the search, or raise limit.]\n"
    if matches.saw_markup and not matches.count:
        shown += "[HTML was searched as text. Set raw to search its source.]\n"
    if matches.binaries and not matches.count:
        shown += f"[Binary files skipped: {matches.binaries}.]\n"
    if missed := matches.unsearched + [place.name for place in matches.unextracted]:
        shown += f"[{len(missed)} could not be searched (read says why): {', '.join(missed)[:120]}]\n"
    return Output(shown[:-1], passages=tuple(matches.passages))


async def _extract(folder: Folder, places: list[Place], *, must_succeed: bool) -> dict[str, Text]:
    """Bring documents into the disk cache, a few at a time. Returns the texts that did not get there."""
    waiting, unsaved = iter(places), {}

    async def work() -> None:
        for place in waiting:
            with suppress(*(() if must_succeed else (Refusal, OSError))):
                text = await folder.text(place)
                if not entry_for(folder.home, place.real, os.lstat(place.real)).exists():
                    unsaved[place.real] = text

    with suppress(TimeoutError):  # the rest are reported as not searched, and the next search carries on
        async with asyncio.timeout(None if must_succeed else BULK_EXTRACT_SECONDS):
            await asyncio.gather(*(work() for _ in range(EXTRACTORS.size)))
    return unsaved


async def _search(context: Context, function: Callable[..., T], *arguments: Any) -> T:
    try:
        return await SEARCHERS.run(SEARCH_SECONDS, function, *arguments, waits=context.waits)
    except Overran:
        raise Refusal(
            f"The search took over {SEARCH_SECONDS:g} seconds. Use a simpler pattern or a narrower path."
        ) from None


def _listing(context: Context, names: list[str], limit: int, if_empty: str) -> Output:
    room, kept = room_in(context), []
    for name in names[:limit]:
        if (room := room - len(name) - 1) < 0:
            break
        kept.append(name)
    if len(kept) < len(names):
        kept.append(f"[Only the first {len(kept)} are shown. Narrow the search, or raise limit.]")
    return Output("\n".join(kept) or if_empty)
