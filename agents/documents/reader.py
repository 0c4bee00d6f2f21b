"""The text of any file. All slow work is done in the pool, once, however many ask at the same time."""

import asyncio
import os
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from agents.documents import store
from agents.documents.decoding import text_of
from agents.documents.files import MAX_TEXT_BYTES, MB, check_file, explained, had_settled, read_bytes, version_of
from agents.documents.formats import BINARY_KINDS, extract, kind_of, size_limit
from agents.documents.pool import EXTRACT_SECONDS, EXTRACTORS, Overran
from agents.documents.text import Page, Text
from agents.errors import Refusal

INLINE_BYTES = 64 * 1024  # a plain file up to this size is read on the event loop
RETRY_SECONDS = 600  # a document that overran is not tried again for this long
MAX_SCANNED_PAGES = 500

Check = Callable[[str], None]  # raises Refusal for text that must not be shown


class _Recent:
    """The texts last used, within a bound on memory."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._texts: OrderedDict[object, tuple[Text, int]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: object) -> Text | None:
        with self._lock:
            if key not in self._texts:
                return None
            self._texts.move_to_end(key)
            return self._texts[key][0]

    def put(self, key: object, text: Text) -> None:
        with self._lock:
            if key not in self._texts:
                size = sys.getsizeof(text.body) + 4 * text.total_lines + 1000
                self._texts[key] = text, size
                self._size += size
            while self._size > self._most_bytes and len(self._texts) > 1:
                self._size -= self._texts.popitem(last=False)[1][1]


_recent = _Recent(256 * MB)
_recent_small = _Recent(8 * MB)  # apart, so that memory does not grow with the targets of a swarm
_overran: dict[object, float] = {}
_loading: dict[object, asyncio.Task[Text]] = {}


async def read_text(real_path: str, status: os.stat_result, home: Path, check: Check, *, raw: bool = False) -> Text:
    """`raw` asks for the source of HTML."""
    kind = kind_of(real_path)
    if raw and kind == "html":
        kind = ""
    version = version_of(status)
    key, is_small = (real_path, kind, version), not kind and status.st_size <= INLINE_BYTES
    if text := (_recent_small if is_small else _recent).get(key):
        return text
    check_file(status, size_limit(kind))
    if is_small:
        text = Text(Page(text_of(read_bytes(real_path))))
        check(text.body)
        if had_settled(version, time.time_ns()):
            _recent_small.put(key, text)
        return text
    if time.monotonic() < _overran.get(key, 0):
        raise Overran(f"it took longer than the limit of {EXTRACT_SECONDS:g} seconds.")
    flight = asyncio.get_running_loop(), key

    def settle(task: asyncio.Task[Text]) -> None:
        del _loading[flight]
        if task.cancelled():
            return
        if isinstance(task.exception(), Overran):
            _overran[key] = time.monotonic() + RETRY_SECONDS
        elif not task.exception():
            _recent.put(key, task.result())

    if flight not in _loading:
        entry = store.entry_for(home, real_path, status)
        _loading[flight] = asyncio.create_task(_load(real_path, kind, entry, check))
        _loading[flight].add_done_callback(settle)
    return await asyncio.shield(_loading[flight])  # one reader that gives up must not fail the others


async def text_from_bytes(data: bytes, content_type: str = "", url: str = "") -> Text:
    """The readable text of a download: a web page's, a PDF's pages, or plain text. Refused if it has none."""
    with explained(url or "the download"):
        if len(data) > MAX_TEXT_BYTES:
            raise Refusal(f"it is larger than the limit of {MAX_TEXT_BYTES // MB} MB.")
        pages = await EXTRACTORS.run(EXTRACT_SECONDS, _download_pages, data, content_type.lower())
        await _recognise(data, pages)
        if not any(page.text.strip() for page in pages):
            raise Refusal("it is empty, or has no text.")
        return await EXTRACTORS.run(EXTRACT_SECONDS, _indexed, pages)


def is_html(data: bytes, content_type: str) -> bool:
    if content_type:
        return "html" in content_type.lower() and not data.startswith(b"%PDF-")
    return data.lstrip().startswith(b"<")


def stored_text(real_path: str, kind: str, entry: Path | None) -> Text | None:
    """For a worker: a file's text, or None if it is a document that is not yet extracted."""
    pages = store.load(entry) if kind and entry else None
    if kind and pages is None:
        return None
    return _text_from(real_path, kind, pages or [])


def _text_from(real_path: str, kind: str, pages: list[Page]) -> Text:
    if pages or kind in BINARY_KINDS:
        return Text(*pages, from_markup=kind == "html")
    return Text(Page(text_of(read_bytes(real_path))))


async def _load(real_path: str, kind: str, entry: Path, check: Check) -> Text:
    found = await EXTRACTORS.run(EXTRACT_SECONDS, _text_or_scans, real_path, kind, entry, check)
    if isinstance(found, Text):
        return found
    settled = await _recognise(real_path, found)
    return await EXTRACTORS.run(EXTRACT_SECONDS, _finish, found, entry if settled else None, check)


async def _recognise(source: str | bytes, pages: list[Page]) -> bool:
    """Fill in scanned pages, a few at a time so that other documents get their turn. False if any attempt failed."""
    scans, failures = iter(_scans(pages)), []

    async def work() -> None:
        for index in scans:
            try:
                text = await EXTRACTORS.run(EXTRACT_SECONDS, _recognise_page, source, index + 1)
            except Refusal:
                failures.append(index)
                continue
            own = pages[index].text
            if text:
                extra = [line for line in own.splitlines() if line.strip() not in text]
                pages[index] = replace(pages[index], text="\n".join([text, *extra]), unread=False)

    await asyncio.gather(*(work() for _ in range(EXTRACTORS.size)))
    return not failures


def _scans(pages: list[Page]) -> list[int]:
    unread = [index for index, page in enumerate(pages) if page.unread]
    return unread[:MAX_SCANNED_PAGES] if store.has_tesseract() else []


# The rest runs in workers.


def _text_or_scans(real_path: str, kind: str, entry: Path, check: Check) -> Text | list[Page]:
    text = stored_text(real_path, kind, entry)
    if text is None:
        pages = extract(kind, read_bytes(real_path, size_limit(kind)))
        if kind == "pdf" and _scans(pages):
            return pages
        text = _text_from(real_path, kind, pages)
        check(text.body)
        store.save(entry, pages)
    else:
        check(text.body)
    return text.index()


def _finish(pages: list[Page], entry: Path | None, check: Check) -> Text:
    text = _indexed(pages)
    check(text.body)
    if entry:
        store.save(entry, pages)
    return text


def _indexed(pages: list[Page]) -> Text:
    return Text(*pages).index()


def _recognise_page(source: str | bytes, number: int) -> str:
    from agents.documents.pdf import recognise

    try:
        return recognise(source, number)
    except Exception as error:
        raise Refusal(f"page {number} could not be recognised.") from error


def _download_pages(data: bytes, content_type: str) -> list[Page]:
    from w3lib.encoding import http_content_type_encoding

    from agents.documents.html import readable_text

    if data.startswith(b"%PDF-") or "pdf" in content_type:
        return extract("pdf", data)
    if "spreadsheetml" in content_type:
        return extract("xlsx", data)
    if "wordprocessingml" in content_type:
        return [replace(page, unread=False) for page in extract("docx", data)]
    if is_html(data, content_type):
        return [Page(readable_text(data, content_type))]
    return [Page(text_of(data, http_content_type_encoding(content_type)))]
