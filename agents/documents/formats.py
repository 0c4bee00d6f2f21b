"""Which files are documents, and the limits on them."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO

from agents.documents.decoding import decode
from agents.documents.files import MAX_TEXT_BYTES, MB, check_file
from agents.documents.pool import EXTRACT_SECONDS, EXTRACTORS
from agents.documents.text import Page
from agents.errors import Refusal

MAX_DOCUMENT_BYTES = 256 * MB
MAX_UNPACKED_BYTES = 512 * MB
MAX_PAGES = 5000
GLANCE_SECONDS = 2
GLANCE_BYTES = 16 * 1024

KINDS = {".pdf": "pdf", ".docx": "docx", ".xlsx": "xlsx", ".xlsm": "xlsx", ".html": "html", ".htm": "html"}
BINARY_KINDS = ("pdf", "docx", "xlsx")
ENCRYPTED = "it is encrypted. Save a copy without the password."
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # the container of encrypted Office files, and of the old formats


def kind_of(name: str, *, raw: bool = False) -> str:
    """The module that extracts this file's text; empty for a plain file, which HTML is when wanted `raw`."""
    kind = KINDS.get(name[name.rfind(".") :].lower(), "")
    return "" if raw and kind == "html" else kind


def size_limit(kind: str) -> int:
    return MAX_DOCUMENT_BYTES if kind in BINARY_KINDS else MAX_TEXT_BYTES


def extract(kind: str, data: bytes) -> list[Page]:
    """Runs in a worker."""
    _check_container(kind, io.BytesIO(data))
    reader = import_module(f"agents.documents.{kind}")
    with _parsing(kind):
        pages: list[Page] = reader.pages_of(data)
    check_text_size(sum(len(page.text) for page in pages))
    return pages


def check_text_size(chars: int) -> None:
    if chars > MAX_TEXT_BYTES:
        raise Refusal(f"its text is larger than the limit of {MAX_TEXT_BYTES // MB} MB. Split it.")


def unreadable_reason(path: Path) -> str:
    """Why `read` would fail, as far as a glance at the file can tell; empty if it looks readable."""
    kind = kind_of(path.name)
    try:
        status = path.stat()
        check_file(status, size_limit(kind))
        if not status.st_size:
            return "It is empty."
        with path.open("rb") as file:
            _check_container(kind, file)
            if kind == "pdf":
                file.seek(max(0, status.st_size - 2048))
                _check_pdf_trailer(path, file.read())
            elif not kind:
                decode(file.read(GLANCE_BYTES), whole=status.st_size <= GLANCE_BYTES)
    except OSError as error:
        return f"{os.strerror(error.errno or 0)}."
    except Refusal as refusal:
        return "I" + str(refusal)[1:]
    return ""


def _check_pdf_trailer(path: Path, trailer: bytes) -> None:
    """Only PDFium can tell whether an odd ending matters: many encrypted files open without a password."""
    if b"/Encrypt" in trailer or b"%%EOF" not in trailer:
        with suppress(TimeoutError):
            EXTRACTORS.submit(EXTRACT_SECONDS, _open_pdf, str(path.absolute())).result(GLANCE_SECONDS)


def _open_pdf(path: str) -> None:
    from agents.documents.pdf import open_document

    with _parsing("pdf"):
        open_document(path).close()


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, MemoryError):
        raise
    except Exception as error:  # each parser has its own errors, and lets those of its parts through
        raise _corrupt(kind) from error


def _check_container(kind: str, file: IO[bytes]) -> None:
    if kind not in BINARY_KINDS:
        return
    head = file.read(1024)
    if kind == "pdf":
        if b"%PDF-" not in head:
            raise _corrupt(kind)
        return
    if head.startswith(OLE_SIGNATURE):
        raise Refusal(f"it is encrypted, or in the old Office format. Save it as {kind.upper()} without a password.")
    try:
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise _corrupt(kind) from None
    if unpacked > MAX_UNPACKED_BYTES:
        raise Refusal(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB. Split it.")


def _corrupt(kind: str) -> Refusal:
    return Refusal(f"it is corrupt, or is not really {kind.upper()}. Save or download it again.")
