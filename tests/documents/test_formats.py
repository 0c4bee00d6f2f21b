import datetime
import io
import zipfile

import docx
import pytest
import xlsxwriter
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image, ImageDraw, ImageFont

from agents.documents import formats, store
from agents.documents.download import read_download
from agents.errors import Refusal
from tests.support.documents import pdf_of
from tests.support.services import program
from tests.support.workspace import PRIVATE_KEY, quotable


def scan_of(words):
    image = Image.new("L", (1240, 1754), "white")
    ImageDraw.Draw(image).text((100, 200), words, font=ImageFont.load_default(48))
    return image


async def test_pdf_pages_are_marked_and_markers_are_neither_evidence_nor_matches(desk):
    desk.put({"A.PDF": pdf_of("The parties agree.", "", "The fee is 500.")})
    assert quotable(await desk.call("grep", pattern="fee|Page")) == [("The fee is 500.", 5, 3)]
    message = await desk.call("read", path="A.PDF")
    assert message.text == "[Page 1]\nThe parties agree.\n[Page 2]\n[Page 3]\nThe fee is 500.\n"
    assert quotable(message) == [("The parties agree.\n", 2, 1), ("The fee is 500.\n", 5, 3)]
    assert message.extent.blank_pages == ()


async def test_a_scanned_page_goes_through_tesseract(desk):
    program("tesseract")
    desk.put({"a.pdf": pdf_of("Typed.", scan_of("Notice period is ninety days"), scan_of(""))})
    message = await desk.call("read", path="a.pdf")
    assert quotable(message)[1] == ("Notice period is ninety days\n", 4, 2)
    assert message.extent.blank_pages == ()
    assert "[page 2] Notice period" in await desk.text("grep", pattern="ninety")


async def test_without_tesseract_a_scanned_page_is_listed(desk, monkeypatch, own_pools):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(store, "has_tesseract", lambda: False)
    desk.put({"a.pdf": pdf_of("Typed.", scan_of("Unread"), "")})
    assert (await desk.folder.outline("a.pdf", 9000)).blank_pages == (2,)
    assert "[Page 2: its text could not be read]" in await desk.text("read", path="a.pdf")
    assert "1 scanned page(s) of a.pdf" in await desk.text("grep", pattern="Unread")


async def test_docx_has_its_tables_margins_and_tracked_changes(desk):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    changed = document.add_paragraph("The term is ")._p
    changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>one</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>two years.</w:t></w:r></w:ins>"))
    document.add_page_break()
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Fee", "500"), strict=True):
        cell.text = text
    notes = (
        f"<w:footnotes {nsdecls('w')}><w:footnote><w:p><w:r><w:t>Plus VAT.</w:t></w:r></w:p></w:footnote></w:footnotes>"
    )
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(desk.root / "a.docx")
    assert await desk.text("read", path="a.docx") == (
        "[Page 1]\nThe term is two years.\n[Page 2]\nFee | 500\n[Header]\nConfidential\n[Footnotes]\nPlus VAT.\n"
    )


async def test_a_raised_number_does_not_join_the_one_before_it(desk):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for index, words in enumerate(["The 1", "st", " fee is 500", "2"]):
        paragraph.add_run(words).font.superscript = bool(index % 2)
    document.save(desk.root / "a.docx")
    desk.put({"a.html": "<p>The 1<sup>st</sup> fee is 500<sup><a href='#note'>2</a></sup>"})
    for name in ("a.docx", "a.html"):
        assert "The 1st fee is 500^2\n" in await desk.text("read", path=name)


async def test_xlsx_has_a_page_for_each_sheet(desk):
    with xlsxwriter.Workbook(desk.root / "a.xlsx", {"default_date_format": "yyyy-mm-dd"}) as workbook:
        workbook.add_worksheet("Empty")
        workbook.add_worksheet("Fees").write_row(0, 0, ["Acme\nLtd", 500, None, 0.1 + 0.2, datetime.date(2026, 3, 1)])
    assert await desk.text("read", path="a.xlsx") == (
        "[Sheet 1: Empty]\n[Sheet 2: Fees]\nAcme Ltd | 500 |  | 0.3 | 2026-03-01\n"
    )


async def test_an_error_in_a_cell_is_not_an_empty_cell(desk):
    with xlsxwriter.Workbook(desk.root / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet("Fees")
        for column, error in enumerate(["#N/A", "#DIV/0!", "#SPILL!"]):
            sheet.write_formula(0, column, "=1/0", None, error)
    assert await desk.text("read", path="a.xlsx") == "[Sheet 1: Fees]\n#N/A | #DIV/0! | #SPILL!\n"


async def test_html_is_text_unless_its_source_is_what_matters(desk):
    page = (
        "<title>Terms</title><script>code()</script>\n<p>Fish &amp;\n<b>chips</b></p><table><tr><td>a<td><p>b</table>"
    )
    sources = {"template.html": "<p>{% if a %}Hi{% endif %}</p>", "shell.html": "<script>app()</script>"}
    desk.put({"page.html": page} | sources)
    shown, raw = await desk.call("read", path="page.html"), await desk.call("read", path="page.html", raw=True)
    assert quotable(shown) == [("Terms\nFish & chips\na | b\n", 1, None)]
    assert (raw.text, raw.extent) == (page, shown.extent)
    assert (
        await desk.text("grep", pattern="code")
        == "No matches.\n[HTML was searched as text. Set raw to search its source.]"
    )
    assert "page.html:1:" in await desk.text("grep", pattern="code", raw=True)
    for name, source in sources.items():
        assert await desk.text("read", path=name) == source


async def test_a_bad_document_is_refused_by_cause_and_spoils_no_search(desk, monkeypatch):
    monkeypatch.setattr(formats, "GLANCE_SECONDS", 60)
    bad = {
        "locked.pdf": (pdf_of("fee", password="secret"), "encrypted"),
        "cut.pdf": (pdf_of("fee")[:300], "corrupt"),
        "text.docx": (b"fee", "corrupt"),
        "locked.xlsx": (formats.OLE_SIGNATURE + bytes(600), "encrypted"),
    }
    desk.put({name: data for name, (data, _) in bad.items()} | {"good.pdf": pdf_of("fee")})
    for name, (_, cause) in bad.items():
        assert cause in await desk.refusal("read", path=name)
        assert cause in await desk.refusal("grep", path=name, pattern="fee")
        assert cause in formats.unreadable_reason(desk.root / name)
    assert formats.unreadable_reason(desk.root / "good.pdf") == ""
    assert (await desk.text("grep", pattern="fee")).startswith("good.pdf:2: [page 1] fee\n[4 could not be searched")


async def test_a_key_inside_a_document_is_refused_and_hidden_from_the_shell(desk, sandbox):
    desk.put({"a.pdf": pdf_of(PRIVATE_KEY)})
    assert "private key" in await desk.refusal("read", path="a.pdf")
    assert "MARKER" not in await desk.text("grep", pattern="MARKER")
    assert "Permission denied" in await desk.text("bash", command="cat a.pdf")


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 1 << 20)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2 << 20))
    with pytest.raises(Refusal, match="unpacks to more than the limit of 1 MB"):
        formats.extract("docx", data.getvalue())


def test_a_pdf_of_too_many_pages_is_refused():
    with pytest.raises(Refusal, match="5,001 pages"):
        formats.extract("pdf", pdf_of(*[""] * 5001))


async def test_downloads_become_text():
    async def text_from_bytes(data, content_type):
        return (await read_download(data, content_type, "https://a.test/")).text

    article = "".join(f"<p>Acme has made anvils of grade {n} for the trade since 1949, in Ohio.</p>" for n in range(9))
    page = f"<html><body><nav><a href='/'>Menu</a></nav><article>{article}</article></body></html>"
    text = (await text_from_bytes(page.encode(), "text/html")).body
    assert "anvils of grade 8" in text and "Menu" not in text
    assert (await text_from_bytes(pdf_of("fee"), "application/octet-stream")).body == "[Page 1]\nfee\n"
    assert (await text_from_bytes(b'{"a": 1}', "application/json")).body == '{"a": 1}'
    declared = '<meta charset="windows-1250"><p>Řízení'.encode("cp1250")
    assert (await text_from_bytes(declared, "text/html")).body == "Řízení"
    with pytest.raises(Refusal, match="binary"):
        await text_from_bytes(bytes(range(256)), "image/png")


async def test_a_downloaded_scan_goes_through_tesseract():
    program("tesseract")
    page = await read_download(pdf_of(scan_of("Notice period")), "application/pdf", "https://a.test/")
    assert page.text.body == "[Page 1]\nNotice period\n"
