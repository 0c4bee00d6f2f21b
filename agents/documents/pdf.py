"""PDF text by PDFium, and by Tesseract for scanned pages. Runs in a worker: PDFium is not thread-safe."""

import io
import subprocess
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from agents.documents.formats import ENCRYPTED, MAX_PAGES
from agents.documents.pool import die_with_parent
from agents.documents.text import Page
from agents.errors import Refusal

STAMP_CHARS = 200  # a scan may carry this much real text: a page number, a court's stamp
SCAN_DPI = 300
SCAN_PIXELS = 4200  # on the longer side


def pages_of(data: bytes) -> list[Page]:
    with closing(open_document(data)) as document:
        if len(document) > MAX_PAGES:
            raise Refusal(f"it has {len(document):,} pages, and the limit is {MAX_PAGES:,}. Split it.")
        return [_page(document, number) for number in range(1, len(document) + 1)]


def recognise(source: str | bytes, number: int) -> str:
    with closing(open_document(source)) as document:
        page, image = document[number - 1], io.BytesIO()
        scale = min(SCAN_DPI / 72, SCAN_PIXELS / max(page.get_size()))
        page.render(scale=scale, grayscale=True).to_pil().save(image, "PPM")
    command = ["tesseract", "stdin", "stdout", "--dpi", str(max(70, round(scale * 72)))]
    done = subprocess.run(command, input=image.getvalue(), capture_output=True, preexec_fn=die_with_parent)
    if done.returncode:
        raise Refusal("Tesseract failed.")
    return done.stdout.decode(errors="replace").strip()


def open_document(source: str | bytes) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(source)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal(ENCRYPTED) from None
        raise
    return document


def _page(document: pdfium.PdfDocument, number: int) -> Page:
    label = f"Page {number}"
    try:
        with closing(document[number - 1]) as page:
            # PDFium joins a word that was hyphenated across lines, and leaves a mark where the hyphen was.
            text = page.get_textpage().get_text_range().replace("\ufffe", "-\n").replace("\0", "").strip()
            unread = len(text) < STAMP_CHARS and (_is_scan(page) if text else _has_ink(page))
            return Page("\n".join(filter(None, [text, *_filled_in(page)])), label, number, unread)
    except pdfium.PdfiumError:
        return Page("", label, number, unread=True)


def _is_scan(page: pdfium.PdfPage) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _has_ink(page: pdfium.PdfPage) -> bool:
    darkest, lightest = page.render(scale=600 / max(page.get_size()), grayscale=True).to_pil().getextrema()
    return bool(lightest - darkest > 16)


def _filled_in(page: pdfium.PdfPage) -> list[str]:
    """Form fields and notes, which are not part of a page's own text."""
    lines = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(note)
        if subtype == raw.FPDF_ANNOT_WIDGET and (value := _string(note, b"V")):
            lines.append(f"{_string(note, b'T')}: {value}".removeprefix(": "))
        elif subtype in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT):
            lines.append(_string(note, b"Contents"))
        raw.FPDFPage_CloseAnnot(note)
    return lines


def _string(note: object, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(note, key, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2))()
    raw.FPDFAnnot_GetStringValue(note, key, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
