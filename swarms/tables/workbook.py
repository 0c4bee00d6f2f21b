"""XLSX, zipped and sent as it is written. XlsxWriter and openpyxl finish a file before they give its first byte."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from html import escape
from io import BytesIO
from itertools import chain, count, product
from string import ascii_uppercase
from zipfile import ZIP_DEFLATED, ZipFile

from agents.errors import Refusal
from swarms.tables.sheets import Cell, Sheet

MAX_ROWS = 1_048_576  # Excel's limits
MAX_COLUMNS = 16_384
MAX_CELL = 32_767  # in UTF-16 units
MAX_SHEET_BYTES = 1 << 30  # well short of needing ZIP64, of which Excel takes only some forms
FIRST_DATE = date(1900, 3, 1)  # Excel has no earlier date that is right
DAY_ZERO = date(1899, 12, 30)

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

_STYLES = f"""<styleSheet {_MAIN}>
<numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>
<fonts count="4">
<font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font>
<font><sz val="11"/><color rgb="FF8A5700"/><name val="Calibri"/></font>
<font><i/><sz val="11"/><color rgb="FF5F616E"/><name val="Calibri"/></font>
</fonts>
<fills count="3">
<fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill>
<fill><patternFill patternType="solid"><fgColor rgb="FFFDF4E0"/></patternFill></fill>
</fills>
<borders count="2"><border/><border><left/><right/><top/><bottom style="thin"/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="5">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="1" xfId="0" applyFont="1" applyBorder="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="0" fontId="2" fillId="2" borderId="0" xfId="0" applyFont="1" applyFill="1"/>
<xf numFmtId="0" fontId="3" fillId="0" borderId="0" xfId="0" applyFont="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""
_HEADER, _DATE = ' s="1"', ' s="2"'  # places in cellXfs
_FLAGS = {"unsupported": ' s="3"', "not checked": ' s="4"'}
_WIDTHS = {"row": 7, "target": 36, "summary": 60, "claim": 60}
_FROZEN = '<pane xSplit="2" ySplit="1" topLeftCell="C2" activePane="bottomRight" state="frozen"/>'

# What XML cannot hold, Excel writes as _x001F_. So an underscore that looks like the start of that is written so too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def workbook(*sheets: Sheet) -> Iterator[bytes]:
    if any(len(sheet.header) > MAX_COLUMNS for sheet in sheets):
        raise Refusal(f"Excel holds at most {MAX_COLUMNS:,} columns. Export this table as CSV instead.")
    return _zipped(_parts(sheets))


class _Pipe(BytesIO):
    """Where the zip is written. Since it cannot tell its place, ZipFile never goes back to amend what was sent."""

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


def _zipped(parts: Iterable[tuple[str, Iterable[str]]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path, texts in parts:
            with archive.open(path, "w") as part:
                for text in chain([_DECLARATION], texts):
                    part.write(text.encode())
                    yield pipe.drain()
    yield pipe.drain()


def _parts(sheets: Iterable[Sheet]) -> Iterator[tuple[str, Iterable[str]]]:
    """The lists of sheets come last, when it is known how many the rows have filled."""
    names: list[str] = []
    for sheet in sheets:
        rows = iter(sheet.rows)
        yield _added(names, sheet.name), _worksheet(sheet.header, rows)
        for number, left_over in enumerate(rows, 2):
            yield _added(names, f"{sheet.name} {number}"), _worksheet(sheet.header, chain([left_over], rows))
    links = {f"worksheets/sheet{n}.xml": "worksheet" for n in range(1, len(names) + 1)} | {"styles.xml": "styles"}
    tabs = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="rId{n}"/>' for n, name in enumerate(names, 1))
    book = f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews><sheets>{tabs}</sheets>'
    yield "xl/styles.xml", [_STYLES]
    yield "xl/workbook.xml", [book, "</workbook>"]
    yield "xl/_rels/workbook.xml.rels", _relationships(links)
    yield "_rels/.rels", _relationships({"xl/workbook.xml": "officeDocument"})
    yield "[Content_Types].xml", _content_types(links | {"workbook.xml": "sheet.main"})


def _added(names: list[str], name: str) -> str:
    names.append(name)
    return f"xl/worksheets/sheet{len(names)}.xml"


def _relationships(kinds: dict[str, str]) -> Iterator[str]:
    yield f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    for number, (path, kind) in enumerate(kinds.items(), 1):
        yield f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{path}"/>'
    yield "</Relationships>"


def _content_types(kinds: dict[str, str]) -> Iterator[str]:
    yield f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    yield '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    for path, kind in kinds.items():
        media_type = f"application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"
        yield f'<Override PartName="/xl/{path}" ContentType="{media_type}"/>'
    yield "</Types>"


def _worksheet(header: list[str], rows: Iterator[list[Cell]]) -> Iterator[str]:
    """As many of the rows as one sheet holds."""
    letters = [name for name, _ in zip(_column_names(), header, strict=False)]
    yield f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">{_FROZEN}</sheetView></sheetViews><cols>'
    for number, title in enumerate(header, 1):
        yield f'<col min="{number}" max="{number}" width="{_WIDTHS.get(title, 18)}" customWidth="1"/>'
    yield '</cols><sheetData><row r="1">'
    yield from (_cell(f"{letter}1", title, _HEADER) for letter, title in zip(letters, header, strict=True))
    yield "</row>"
    size = 0
    for line, row in zip(map(str, range(2, MAX_ROWS + 1)), rows, strict=False):
        cells = [_cell(at + line, cell) for at, cell in zip(letters, row, strict=True) if cell not in (None, "")]
        yield (text := f'<row r="{line}">{"".join(cells)}</row>')
        if (size := size + len(text.encode())) > MAX_SHEET_BYTES:
            break
    yield "</sheetData></worksheet>"


def _column_names() -> Iterator[str]:
    return ("".join(letters) for length in count(1) for letters in product(ascii_uppercase, repeat=length))


def _cell(place: str, cell: Cell, style: str = "") -> str:
    if isinstance(cell, str):
        style = style or _FLAGS.get(cell, "")
        return f'<c r="{place}"{style} t="inlineStr"><is><t xml:space="preserve">{_escaped(cell)}</t></is></c>'
    if isinstance(cell, bool):
        return f'<c r="{place}" t="b"><v>{cell:d}</v></c>'
    if not isinstance(cell, date):
        return f'<c r="{place}"><v>{cell}</v></c>'
    if cell < FIRST_DATE:
        return _cell(place, cell.isoformat())
    return f'<c r="{place}"{_DATE}><v>{(cell - DAY_ZERO).days}</v></c>'


def _escaped(text: str) -> str:
    if len(text) > MAX_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * MAX_CELL:
        text = units[: 2 * MAX_CELL - 2].decode("utf-16-le", "ignore") + "…"
    text = escape(text, quote=False)
    if text.isprintable() and "_x" not in text:
        return text
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text).replace("\r", "&#13;")
