"""The text of HTML. Runs in a worker."""

import re

from lxml import etree
from lxml.html import HTMLParser, defs, document_fromstring

from agents.documents.files import text_of
from agents.documents.text import Page

BLOCKS = (defs.block_tags | defs.html5_tags | {"br", "title", "option"}) - {"td", "th", "mark", "time", "ruby", "wbr"}
TEMPLATE = re.compile(r"\{%|<%|<\?php")


def pages_of(data: bytes) -> list[Page]:
    """All that a page shows. A template, or a page that only scripts fill, has none: its source is what matters."""
    source = text_of(data)
    text = "" if TEMPLATE.search(source) else visible_text(source)
    return [Page(text + "\n")] if text else []


def readable_text(data: bytes, url: str) -> str:
    """A web page's main content, without its menus and banners."""
    import trafilatura

    return trafilatura.extract(data, url=url or None, favor_recall=True, include_comments=False) or ""


def visible_text(source: str) -> str:
    try:
        root = document_fromstring(source.encode(), HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True))
    except etree.ParserError:  # it has no elements
        return ""
    etree.strip_elements(root, "script", "style", "template", with_tail=False)
    parts, preformatted = [], 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        starts = event == "start"
        if element.tag == "pre":
            preformatted += 1 if starts else -1
        if element.tag in ("td", "th"):
            parts.append(" | " if starts and element.getprevious() is not None else "")
        elif element.tag in BLOCKS:
            parts.append(" " if element.getparent().tag in ("td", "th") and element.tag != "table" else "\n")
        text = (element.text if starts else element.tail) or ""
        parts.append(text if preformatted else text.replace("\n", " ").replace("\r", " "))
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(parts).split("\n"))))
