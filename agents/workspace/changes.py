"""Changes to text files: planned, shown as a diff, then made atomically. All of it blocks: keep it off the loop."""

import difflib
import os
import re
import secrets
import stat
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from agents.documents.decoding import decode
from agents.documents.files import MB, explained, read_bytes
from agents.documents.formats import BINARY_KINDS, kind_of
from agents.documents.text import unix_lines
from agents.errors import Refusal
from agents.workspace.folder import Folder
from agents.workspace.gate import PROTECTED, WRITING, Gate
from agents.workspace.rules import is_protected, refuse_keys

MAX_EDIT_BYTES = 8 * MB
BOM = "\ufeff"

_NEWLINE = re.compile(r"\r\n?|\n")
_LINE = re.compile(r".*\n|.+")


class Original(Struct, frozen=True):
    """A file that may be written, as it is now."""

    name: str  # where it really is, whatever link led to it
    real: str
    data: bytes | None = None  # None if it does not exist
    text: str = ""
    encoding: str = "utf-8"
    bom: str = ""


class Splice(Struct, frozen=True, order=True):
    start: int
    end: int
    text: str


class Change(Struct, frozen=True):
    original: Original
    text: str
    data: bytes


def load(folder: Folder, path: str, *, must_exist: bool = True) -> Original:
    place = folder.locate(path)
    with explained(place.name or ".", "change"):
        if is_protected(place.name):
            raise Refusal(PROTECTED)
        Gate(folder).check(place.base, place.real)
        if kind_of(place.real) in BINARY_KINDS:
            raise Refusal("PDF, DOCX and XLSX files cannot be written as text. Use a .md, .txt or .csv file.")
        name = os.path.relpath(place.real, place.base)
        if place.status is None and not must_exist:
            return Original(name, place.real)
        data = read_bytes(place.real, MAX_EDIT_BYTES)
        if not os.access(place.real, os.W_OK):
            raise Refusal("it is read-only.")
        text, encoding = decode(data)
        refuse_keys(text)
        return Original(name, place.real, data, text, encoding, BOM if data.startswith(BOM.encode(encoding)) else "")


def find_splice(text: str, old: str, new: str) -> Splice:
    """Where the one `old` is in `text`, whatever the line endings, with `new` in the endings used there."""
    plain, old = unix_lines(text), unix_lines(old)
    if not old:
        raise Refusal("oldText is empty. Give the exact text to replace.")
    if old == unix_lines(new):
        raise Refusal("newText is the same as oldText.")
    start = plain.find(old)
    if start < 0:
        raise Refusal("oldText is not in the file. Read it again and copy the text exactly, spaces included.")
    if plain.find(old, start + 1) >= 0:
        raise Refusal("oldText occurs more than once. Include more of the text around it.")
    dropped = [match.start() - index for index, match in enumerate(re.finditer("\r\n", text))]
    start, end = (position + bisect_left(dropped, position) for position in (start, start + len(old)))
    return Splice(start, end, with_newlines_of(text, new, start))


def with_newlines_of(text: str, new: str, position: int = 0) -> str:
    ending = _NEWLINE.search(text, position) or _NEWLINE.search(text)
    return unix_lines(new).replace("\n", ending[0]) if ending else new


def spliced(text: str, splices: Iterable[Splice]) -> str:
    parts: list[str] = []
    position = 0
    for splice in sorted(splices):
        parts += (text[position : splice.start], splice.text)
        position = splice.end
    return "".join(parts) + text[position:]


def change_to(original: Original, text: str) -> Change:
    data = (original.bom + text).encode(original.encoding)
    if len(data) > MAX_EDIT_BYTES:
        raise Refusal(f"it would be larger than the limit of {MAX_EDIT_BYTES // MB} MB. Split it.")
    return Change(original, text, data)


def plan_write(folder: Folder, path: str, content: str) -> Change:
    original = load(folder, path, must_exist=False)
    with explained(original.name, "change"):
        return change_to(original, with_newlines_of(original.text, content))


def plan_edit(folder: Folder, path: str, old: str, new: str) -> Change:
    original = load(folder, path)
    with explained(original.name, "change"):
        return change_to(original, spliced(original.text, [find_splice(original.text, old, new)]))


def unified_diff(changes: Iterable[Change]) -> str:
    lines: list[str] = []
    for change in changes:
        original = change.original
        before, after = (_LINE.findall(original.bom + text) for text in (original.text, change.text))
        name = original.name.replace("\n", "\\n")
        names = "/dev/null" if original.data is None else f"a/{name}", f"b/{name}"
        lines += list(difflib.unified_diff(before, after, *names)) or [f"--- {names[0]}\n", f"+++ {names[1]}\n"]
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)


def commit(folder: Folder, changes: Sequence[Change]) -> None:
    """Nothing is replaced until every file is checked and its new content is on disk."""
    drafts = [draft_beside(Path(change.original.real)) for change in changes]
    with WRITING:
        for change in changes:
            if load(folder, change.original.real, must_exist=False) != change.original:
                raise Refusal(f"{change.original.name} has changed meanwhile. Read it again.")
        try:
            for change, draft in zip(changes, drafts, strict=True):
                with explained(change.original.name, "change"):
                    _write_draft(draft, change)
            for change, draft in zip(changes, drafts, strict=True):
                draft.replace(change.original.real)
        finally:
            for draft in drafts:
                with suppress(OSError):
                    draft.unlink()


def draft_beside(path: Path) -> Path:
    return path.with_name(f".hydra-{secrets.token_hex(8)}")


def _write_draft(draft: Path, change: Change) -> None:
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise Refusal("a part of its path is a file, not a folder.") from None
    with draft.open("xb") as file:
        if change.original.data is not None:
            status = os.lstat(change.original.real)
            with suppress(PermissionError):
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(status.st_mode))
        file.write(change.data)
        file.flush()
        os.fsync(file.fileno())
