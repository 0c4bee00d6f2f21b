"""The text of any file. All slow work is done in the pool, once, however many ask at the same time."""

import os
import time
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from agents.documents import store
from agents.documents.decoding import text_of
from agents.documents.files import MB, check_file, had_settled, read_bytes, version_of
from agents.documents.formats import BINARY_KINDS, extract, kind_of, size_limit
from agents.documents.pool import EXTRACT_SECONDS, EXTRACTORS, Overran, overran
from agents.documents.scans import recognise_scans, scans_in
from agents.documents.sharing import Recent, UnderWay
from agents.documents.text import Page, Text

INLINE_BYTES = 64 * 1024  # a plain file up to this size is read on the event loop
RETRY_SECONDS = 600  # a document that overran is not tried again for this long

Check = Callable[[str], None]  # raises Refusal for text that must not be shown

_recent = Recent[Text](256 * MB)
_recent_small = Recent[Text](8 * MB)  # apart, so that memory does not grow with the targets of a swarm
_loading = UnderWay[Text]()
_overran: dict[Hashable, float] = {}


async def read_text(real_path: str, status: os.stat_result, home: Path, check: Check, *, raw: bool = False) -> Text:
    """`raw` asks for the source of HTML."""
    kind, version = kind_of(real_path, raw=raw), version_of(status)
    key, is_small = (real_path, kind, version), not kind and status.st_size <= INLINE_BYTES
    if text := (_recent_small if is_small else _recent).get(key):
        return text
    check_file(status, size_limit(kind))
    if is_small:
        text = _plain_text(real_path)
        check(text.body)
        if had_settled(version, time.time_ns()):
            _recent_small.put(key, text, text.memory)
        return text
    if time.monotonic() < _overran.get(key, 0):
        raise overran(EXTRACT_SECONDS)
    entry = store.entry_for(home, real_path, status)
    return await _loading.join(key, partial(_load, key, real_path, kind, entry, check))


async def _load(key: Hashable, real_path: str, kind: str, entry: Path, check: Check) -> Text:
    try:
        found = await EXTRACTORS.run(EXTRACT_SECONDS, _text_or_scans, real_path, kind, entry, check)
    except Overran:
        _overran[key] = time.monotonic() + RETRY_SECONDS
        raise
    if not isinstance(found, Text):
        save_to = entry if await recognise_scans(real_path, found) else None
        found = await EXTRACTORS.run(EXTRACT_SECONDS, _finish, real_path, kind, found, check, save_to)
    _recent.put(key, found, found.memory)
    return found


# The rest runs in workers.


def stored_text(real_path: str, kind: str, home: Path) -> Text | None:
    """A file's text, or None if it is a document that is not yet extracted."""
    pages = store.load(store.entry_for(home, real_path, os.lstat(real_path))) if kind else []
    return None if pages is None else _text_from(real_path, kind, pages)


def _text_or_scans(real_path: str, kind: str, entry: Path, check: Check) -> Text | list[Page]:
    if (pages := store.load(entry) if kind else []) is not None:
        return _finish(real_path, kind, pages, check)
    pages = extract(kind, read_bytes(real_path, size_limit(kind)))
    return pages if kind == "pdf" and scans_in(pages) else _finish(real_path, kind, pages, check, entry)


def _finish(real_path: str, kind: str, pages: list[Page], check: Check, save_to: Path | None = None) -> Text:
    text = _text_from(real_path, kind, pages)
    check(text.body)
    if save_to:
        store.save(save_to, pages)
    return text.index()


def _text_from(real_path: str, kind: str, pages: list[Page]) -> Text:
    return Text(*pages, from_markup=kind == "html") if pages or kind in BINARY_KINDS else _plain_text(real_path)


def _plain_text(real_path: str) -> Text:
    return Text(Page(text_of(read_bytes(real_path))))
