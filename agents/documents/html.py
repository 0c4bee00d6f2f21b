"""The text of HTML. Runs in a worker."""

import re

from lxml import etree
from lxml.html import Element, HtmlElement, HTMLParser, defs, document_fromstring
from w3lib.encoding import html_body_declared_encoding

from agents.documents.decoding import text_of
from agents.documents.text import Page, superscript_mark
from agents.errors import Refusal

BLOCKS = (defs.block_tags | defs.html5_tags | {"br", "title", "option"}) - {"td", "th", "mark", "time", "ruby", "wbr"}
TEMPLATE = re.compile(r"\{%|<%|<\?php")
MAX_LINKS = 300
NOTICE_CHARS = 400  # a page with more text than this is content, whatever it mentions
NOTICE = re.compile(
    r"(enable|requires?|turn on) javascript|javascript is (disabled|required)|\A(loading|please wait)\W*\Z"
    r"|checking your browser|just a moment\.\.\.|you are (a )?human|(are you|not) a robot|access denied|been blocked",
    re.IGNORECASE,
)


def pages_of(data: bytes) -> list[Page]:
    """All that a page shows. A template, or a page that only scripts fill, has none: its source is what matters."""
    source = text_of(data, html_body_declared_encoding(data))
    text = "" if TEMPLATE.search(source) else _text_in(_parsed(source))
    return [Page(text + "\n")] if text else []


def text_and_links(source: str, url: str) -> tuple[str, dict[str, str]]:
    """A web page without its menus. Its footer stays: that is where a company says who and where it is."""
    root = _parsed(source)
    links = _links_in(root, url)
    etree.strip_elements(root, "nav", "noscript", "svg", with_tail=False)
    body = "".join(map(_text_in, root.iterfind("body")))
    if not body and "<script" in source.lower():
        raise Refusal("it has no text until its scripts run, and Hydra runs none.")
    if len(body) < NOTICE_CHARS and NOTICE.search(body):
        raise Refusal(f"it shows only a notice, not its content: {body[:120]!r}")
    return body and _text_in(root), links


def _links_in(root: HtmlElement, url: str) -> dict[str, str]:
    """Labels by address, in the page's order."""
    root.make_links_absolute(url, handle_failures="discard")
    links: dict[str, str] = {}
    for anchor in root.iterfind(".//a[@href]"):
        address, label = anchor.get("href").partition("#")[0], " ".join(anchor.text_content().split())[:60]
        if address.startswith(("http://", "https://")) and len(links) < MAX_LINKS:
            links[address] = links.get(address) or label
    return links


def _parsed(source: str) -> HtmlElement:
    try:
        root = document_fromstring(source.encode(), HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True))
    except etree.ParserError:  # it has no elements
        return Element("html")
    etree.strip_elements(root, "script", "style", "template", with_tail=False)
    return root


def _text_in(root: HtmlElement) -> str:
    parts, preformatted = [], 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        starts = event == "start"
        if element.tag == "pre":
            preformatted += 1 if starts else -1
        elif element.tag == "sup" and starts:
            parts.append(superscript_mark(element.text_content()))
        if element.tag in ("td", "th"):
            parts.append(" | " if starts and element.getprevious() is not None else "")
        elif element.tag in BLOCKS:
            parts.append(" " if element.getparent().tag in ("td", "th") and element.tag != "table" else "\n")
        text = (element.text if starts else element.tail) or ""
        parts.append(text if preformatted else text.replace("\n", " ").replace("\r", " "))
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(parts).split("\n"))))
