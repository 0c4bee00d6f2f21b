"""The text and links of a download: a web page, a document or plain text."""

import sys
from typing import NamedTuple

from agents.documents.decoding import text_of
from agents.documents.formats import extract
from agents.documents.pool import EXTRACT_SECONDS, EXTRACTORS
from agents.documents.scans import recognise_scans, scans_in
from agents.documents.text import Page, Text
from agents.errors import Refusal


class WebPage(NamedTuple):
    url: str  # after redirects
    text: Text
    links: dict[str, str]  # their labels, by address

    @property
    def memory(self) -> int:
        return self.text.memory + sum(map(sys.getsizeof, (*self.links, *self.links.values())))


async def read_download(data: bytes, content_type: str, url: str) -> WebPage:
    """Refused if it has no text."""
    found = await EXTRACTORS.run(EXTRACT_SECONDS, _page_or_scans, data, content_type.lower(), url)
    if isinstance(found, WebPage):
        return found
    await recognise_scans(data, found)
    return await EXTRACTORS.run(EXTRACT_SECONDS, _finish, url, found, {})


# The rest runs in workers.


def _page_or_scans(data: bytes, content_type: str, url: str) -> WebPage | list[Page]:
    from w3lib.encoding import html_to_unicode, http_content_type_encoding

    from agents.documents.html import text_and_links

    if data.startswith(b"%PDF-") or "pdf" in content_type:
        pages = extract("pdf", data)
        return pages if scans_in(pages) else _finish(url, pages, {})
    if "spreadsheetml" in content_type:
        return _finish(url, extract("xlsx", data), {})
    if "wordprocessingml" in content_type:
        return _finish(url, extract("docx", data), {})
    if "html" in content_type or (not content_type and data.lstrip().startswith(b"<")):
        text, links = text_and_links(html_to_unicode(content_type, data)[1], url)  # decoded as by a browser
        return _finish(url, [Page(text)], links)
    return _finish(url, [Page(text_of(data, http_content_type_encoding(content_type)))], {})


def _finish(url: str, pages: list[Page], links: dict[str, str]) -> WebPage:
    if not any(page.text.strip() for page in pages):
        raise Refusal("it is empty, or has no text.")
    return WebPage(url, Text(*pages).index(), links)
