"""XLSX text: a page for each sheet, a line for each row. Runs in a worker."""

import io
from datetime import datetime, time

from python_calamine import CalamineWorkbook, CellError

from agents.documents.formats import check_text_size
from agents.documents.text import Page


def pages_of(data: bytes) -> list[Page]:
    workbook, pages, size = CalamineWorkbook.from_filelike(io.BytesIO(data)), [], 0
    for number, name in enumerate(workbook.sheet_names, 1):
        sheet, lines = workbook.get_sheet_by_name(name), []
        for row in sheet.iter_rows(preserve_errors=True) if sheet.height else ():
            cells = [_shown(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                lines.append(" | ".join(cells))
                check_text_size(size := size + len(lines[-1]))
        pages.append(Page("\n".join(lines), f"Sheet {number}: {name}", number))
    return pages


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # Excel's own precision
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, CellError):
        return cell.value
    return " ".join(str(cell).split())
