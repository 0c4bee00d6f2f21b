"""Filling in the scanned pages of a PDF, where Tesseract is installed."""

import asyncio

from msgspec.structs import replace

from agents.documents import store
from agents.documents.pool import EXTRACT_SECONDS, EXTRACTORS
from agents.documents.text import Page
from agents.errors import Refusal

MAX_SCANNED_PAGES = 500


def scans_in(pages: list[Page]) -> list[int]:
    unread = [index for index, page in enumerate(pages) if page.unread]
    return unread[:MAX_SCANNED_PAGES] if store.has_tesseract() else []


async def recognise_scans(pdf: str | bytes, pages: list[Page]) -> bool:
    """A few pages at a time, so that other documents get their turn. False if any attempt failed."""
    scans, failures = iter(scans_in(pages)), []

    async def work() -> None:
        for index in scans:
            try:
                text = await EXTRACTORS.run(EXTRACT_SECONDS, _recognise_page, pdf, index + 1)
            except Refusal:
                failures.append(index)
                continue
            if text:
                extra = [line for line in pages[index].text.splitlines() if line.strip() not in text]
                pages[index] = replace(pages[index], text="\n".join([text, *extra]), unread=False)

    await asyncio.gather(*(work() for _ in range(EXTRACTORS.size)))
    return not failures


def _recognise_page(pdf: str | bytes, number: int) -> str:
    """Runs in a worker."""
    from agents.documents.pdf import recognise

    try:
        return recognise(pdf, number)
    except Exception as error:
        raise Refusal(f"page {number} could not be recognised.") from error
