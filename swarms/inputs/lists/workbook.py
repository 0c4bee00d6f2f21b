"""The sheets of an XLSX file, with each cell as the person saw it."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time
from typing import Any

from agents.errors import Refusal
from swarms.inputs.latest import Latest
from swarms.inputs.lists.rows import Row, check_cells, filled_rows

MAX_UNPACKED_BYTES = 500 * 1024**2
DIGIT_PATTERN = re.compile(r"0[0\- ]*0")  # a format such as 00000 or 000-00-0000

Sheets = dict[str, list[Row]]
_latest = Latest[Sheets]()  # for choosing another sheet or column, and then for the launch


def workbook_rows(data: bytes) -> Sheets:
    """The rows of each sheet that is visible and not empty."""
    if (sheets := _latest.get(data)) is None:
        _latest.keep(sheets := parse(data), data)
    return sheets


def parse(data: bytes) -> Sheets:
    # Unlike the faster calamine, it streams and knows number formats, which hold a code's leading zeros.
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise Refusal(f"It unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save the sheet as CSV.")
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {sheet.title: sheet_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except Refusal:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise Refusal("It is damaged, has a password or is no XLSX file. Save it again as XLSX or CSV.") from error
    return {name: rows for name, rows in sheets.items() if rows}


def sheet_rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some programs declare too few rows
    rows = list(filled_rows(enumerate(([shown(cell) for cell in row] for row in sheet.iter_rows()), 1)))
    width = max((len(row.cells) for row in rows), default=0)
    check_cells(width * len(rows))
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return rows


def shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case str(text):
            return text
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number):
            return shown_number(number, cell.number_format)
        case datetime() as moment if moment.time() == time():
            return moment.date().isoformat()
        case other:
            return str(other)


def shown_number(number: float, number_format: str) -> str:
    if number_format.endswith("%"):
        return f"{number * 100:.15g}%"
    if number != int(number):
        return f"{number:.15g}"  # a spreadsheet's own precision, which hides binary noise
    digits, pattern = str(int(number)), re.sub(r'[\\"]', "", number_format)
    if number >= 0 and DIGIT_PATTERN.fullmatch(pattern) and len(digits) <= pattern.count("0"):
        return pattern.replace("0", "{}").format(*digits.zfill(pattern.count("0")))
    return digits
