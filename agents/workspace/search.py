"""The work of ls, find and grep. It runs in worker processes, where a huge tree or a wild pattern stalls nobody."""

import re
import signal
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct, field

from agents.documents.decoding import Binary
from agents.documents.files import MB, explained, explanation
from agents.documents.formats import kind_of
from agents.documents.reader import stored_text
from agents.documents.text import Text
from agents.errors import Refusal
from agents.steps import Passage
from agents.workspace.folder import Folder, Place
from agents.workspace.rules import holds_key, refuse_keys

MAX_MATCHES = 100
LINE_CHARS = 500
PATTERN_SECONDS = 2  # of processor time on one file, and as much again for each 4 MB of it

Count = Annotated[int, Meta(ge=0)]


class GrepArguments(Struct, rename="camel"):
    pattern: Annotated[str, Meta(description="A regular expression")]
    path: Annotated[str | None, Meta(description="A file or folder")] = None
    glob: Annotated[str | None, Meta(description="Only these files, such as *.py")] = None
    ignore_case: bool | None = None
    literal: Annotated[bool | None, Meta(description="The pattern is plain text")] = None
    context: Annotated[Count | None, Meta(description="Lines to show around each match")] = None
    limit: Count | None = None
    raw: Annotated[bool | None, Meta(description="Search the source of HTML, not its text")] = None


class Matches(Struct):
    room: int
    text: str = ""
    count: int = 0
    passages: list[Passage] = field(default_factory=list)
    full: bool = False
    saw_markup: bool = False
    binaries: int = 0
    unextracted: list[Place] = field(default_factory=list)
    unsearched: list[str] = field(default_factory=list)


def list_folder(folder: Folder, path: str, limit: int) -> list[str]:
    places = [place for place in folder.layers(path) if place.is_folder]
    if not places:
        raise Refusal(f"{path or 'The workspace'} is not a folder. Use read for a file, or find to look for one.")
    with explained(path or ".", "list"):
        return sorted({name for place in places for name, _ in folder.entries(place)}, key=_in_any_case)[:limit]


def find_files(folder: Folder, path: str, glob: str, limit: int) -> list[str]:
    return [place.name for place in islice(_files(folder, path, glob), min(limit, sys.maxsize))]


def find_matches(folder: Folder, arguments: GrepArguments, room: int, unsaved: dict[str, Text]) -> Matches:
    """Documents are searched once they are in the disk cache or in `unsaved`."""
    signal.signal(signal.SIGVTALRM, _give_up)
    pattern, matches = _compile(arguments), Matches(room)
    named, raw = not folder.locate(arguments.path or "").is_folder, bool(arguments.raw)
    for place in _files(folder, arguments.path or "", arguments.glob or ""):
        try:
            text = unsaved.get(place.real) or stored_text(place.real, kind_of(place.real, raw=raw), folder.home)
            if text is None:
                matches.unextracted.append(place)
                continue
            if named:
                refuse_keys(text.body)
            elif holds_key(text.body):
                continue
        except (Refusal, OSError) as error:
            if named:
                raise explanation(error, place.name, "search") from None
            if isinstance(error, Binary):
                matches.binaries += 1
            else:
                matches.unsearched.append(place.name)
            continue
        matches.saw_markup |= text.from_markup
        if text.blank_pages:
            matches.unsearched.append(f"{len(text.blank_pages)} scanned page(s) of {place.name}")
        signal.setitimer(signal.ITIMER_VIRTUAL, PATTERN_SECONDS * (1 + len(text.body) / (4 * MB)))
        try:
            if pattern.search(text.body):
                _collect(matches, place.name, text, pattern, arguments)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if matches.full:
            break
    return matches


def _give_up(*_: object) -> None:
    raise Refusal("The pattern backtracks too much. Use a simpler pattern, without nested repeats.")


def _in_any_case(name: str) -> tuple[str, str]:
    return name.casefold(), name


def _files(folder: Folder, path: str, glob: str) -> Iterator[Place]:
    if glob.startswith("/"):
        path, glob = "", folder.layers(glob)[0].name
    if folder.locate(path).status is None:
        raise Refusal(f"There is no file or folder {path or '.'}. Look for it with ls.")
    return folder.files(path, glob if "/" in glob else f"**/{glob}")


def _compile(arguments: GrepArguments) -> re.Pattern[str]:
    source = re.escape(arguments.pattern) if arguments.literal else arguments.pattern
    try:
        return re.compile(source, re.MULTILINE | (re.IGNORECASE if arguments.ignore_case else 0))
    except (re.error, RecursionError, OverflowError) as error:
        raise Refusal(
            f"The pattern is not a valid regular expression ({error}). For plain text, set literal."
        ) from None


def _hits(text: Text, pattern: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """The number of each line on which a match starts, and where. Markers do not match."""
    position = 0
    while position < len(text.body) and (match := pattern.search(text.body, position)):
        if match.start() == len(text.body):
            return
        line = text.line_at(match.start())
        start, position = text.extent_of(line, line)
        if any(text.verbatim(start, position)):
            yield line, match.start()


def _collect(matches: Matches, name: str, text: Text, pattern: re.Pattern[str], arguments: GrepArguments) -> None:
    wanted = (arguments.limit or MAX_MATCHES) - matches.count
    hits = dict(islice(_hits(text, pattern), min(wanted, matches.room) + 1))
    around, shown = arguments.context or 0, 0
    for hit in list(hits)[:wanted]:
        for line in range(max(shown + 1, hit - around), min(hit + around, text.total_lines) + 1):
            if not _show(matches, name, text, line, hits.get(line)):
                matches.full = True
                return
            shown = line
        matches.count += 1
    matches.full = len(hits) > wanted


def _show(matches: Matches, name: str, text: Text, line: int, hit: int | None) -> bool:
    """Add one line, cut to a window around its match. False if there is no room for it."""
    start, end = text.extent_of(line, line)
    end -= text.body[end - 1] == "\n"
    left = max(start, min((hit or start) - LINE_CHARS // 4, end - LINE_CHARS))
    right = min(end, left + LINE_CHARS)
    parts = list(text.verbatim(left, right))
    mark = "-" if hit is None else ":"
    page = f"[page {parts[0][3]}] " if parts and parts[0][3] else ""
    prefix = f"{name}{mark}{line}{mark} {page}{'…' * (left > start)}"
    row = f"{prefix}{text.body[left:right]}{'…' * (right < end)}\n"
    if len(matches.text) + len(row) > matches.room:
        return False
    shift = len(matches.text) + len(prefix) - left
    matches.passages += [Passage(name, first + shift, last + shift, *where) for first, last, *where in parts]
    matches.text += row
    return True
