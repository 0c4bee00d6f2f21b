"""XLSX. A workbook is a zip that cannot be sent until it is whole, so it is built on disk, a row at a time."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from swarms.findings.text import clip
from swarms.tables.query import Selection
from swarms.tables.sheets import Sheet, leads_sheet, results_sheet

MAX_ROWS = 1_048_575  # Excel's limits: rows under the header, and characters in a cell
MAX_CELL = 32_767
FIRST_DATE = date(1900, 3, 1)  # Excel has no earlier date that is right

_STYLES = {
    "header": {"bold": True, "bottom": 1},
    "date": {"num_format": "yyyy-mm-dd"},
    "unsupported": {"font_color": "#8A5700", "bg_color": "#FDF4E0"},
    "not checked": {"font_color": "#5F616E", "italic": True},
}
_WIDTHS = {"row": 7, "target": 36, "summary": 60, "claim": 60}


def xlsx(results: Selection) -> Iterator[bytes]:
    from xlsxwriter import Workbook

    with TemporaryDirectory(prefix="hydra-export-") as folder:
        path = Path(folder, "results.xlsx")
        with Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            styles = {name: book.add_format(style) for name, style in _STYLES.items()}
            for sheet in (results_sheet(results), leads_sheet(results)):
                _fill(book, sheet, styles)
        with path.open("rb") as file:
            yield from iter(partial(file.read, 1 << 16), b"")


def _fill(book: Any, sheet: Sheet, styles: dict[str, Any]) -> None:
    page = _new_page(book, sheet.name, sheet.header, styles)
    for count, cells in enumerate(sheet.rows):
        full_pages, row = divmod(count, MAX_ROWS)
        if full_pages and not row:
            page = _new_page(book, f"{sheet.name} {full_pages + 1}", sheet.header, styles)
        for column, cell in enumerate(cells):
            if isinstance(cell, date) and cell >= FIRST_DATE:
                page.write_datetime(row + 1, column, cell, styles["date"])
            elif isinstance(cell, int | float):
                page.write(row + 1, column, cell)
            elif cell:
                flagged = cell in ("unsupported", "not checked")
                _write_text(page, row + 1, column, str(cell), styles[str(cell)] if flagged else None)


def _new_page(book: Any, name: str, header: list[str], styles: dict[str, Any]) -> Any:
    page = book.add_worksheet(name)
    page.freeze_panes(1, 2)
    for column, title in enumerate(header):
        page.set_column(column, column, _WIDTHS.get(title, 18))
        _write_text(page, 0, column, title, styles["header"])
    return page


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "  # or XlsxWriter would take it for its own markup, and write it unescaped
    page.write_string(row, column, text if len(text) <= MAX_CELL else clip(text, MAX_CELL), style)
