"""DOCX text in reading order, with tracked changes accepted. Runs in a worker."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from agents.documents.text import Page, superscript_mark

BREAK = "\f"
MARGINS = ("header", "footer", "footnotes", "endnotes", "comments")
UNSEEN = {"del", "moveFrom", "Fallback", "rPr", "tabs"}  # a Fallback repeats the text box beside it
SUPERSCRIPT = f"{qn('w:rPr')}/{qn('w:vertAlign')}[@{qn('w:val')}='superscript']"
CHARACTERS = {"tab": "\t", "cr": "\n", "br": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": BREAK}


def pages_of(data: bytes) -> list[Page]:
    document = docx.Document(io.BytesIO(data))
    body = document.element.body
    # Word records where it broke the pages, often straight after a break that the author asked for.
    texts = _text(body).replace(BREAK + "\n" + BREAK, BREAK).replace(BREAK * 2, BREAK).split(BREAK)
    only_pictures = not "".join(texts).strip() and bool(body.xpath(".//w:drawing | .//w:pict"))
    pages = [Page(_tidy(text), f"Page {number}", number, only_pictures) for number, text in enumerate(texts, 1)]
    for kind in MARGINS:
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith(f"/{kind}")]
        if text := _tidy("\n".join(dict.fromkeys(_text(parse_xml(part.blob)) for part in parts))):
            pages.append(Page(text, kind.title()))
    return pages


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", text.replace(BREAK, "")).strip()


def _text(element: Any) -> str:
    name = _name(element)
    if name in UNSEEN:
        return ""
    if name == "t":
        return element.text or ""
    if name == "r" and element.find(SUPERSCRIPT) is not None:
        raised = "".join(map(_text, element))
        return superscript_mark(raised) + raised
    if (name == "br" and "page" in element.values()) or (name == "pageBreakBefore" and not element.values()):
        return BREAK
    if name == "tr":
        cells = [_text(cell) for cell in _cells(element)]
        turned = BREAK if any(BREAK in cell for cell in cells) else ""
        return turned + " | ".join(" ".join(cell.replace(BREAK, "").split()) for cell in cells) + "\n"
    return CHARACTERS.get(name) or "".join(map(_text, element)) + ("\n" if name == "p" else "")


def _cells(row: Any) -> Iterator[Any]:
    for child in row:
        yield from [child] if _name(child) == "tc" else _cells(child)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
