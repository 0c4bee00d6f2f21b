"""Targets from a pasted list or a TXT, CSV, TSV, XLSX or JSONL file."""

import re
from dataclasses import replace
from pathlib import Path

from agents.documents.decoding import text_of
from agents.documents.text import unix_lines
from agents.errors import Refusal
from swarms.inputs.lists.delimited import delimited_rows
from swarms.inputs.lists.headings import header_index, plain
from swarms.inputs.lists.records import record_rows
from swarms.inputs.lists.rows import Row, filled_rows
from swarms.inputs.lists.table import fill, named_target, table_targets
from swarms.inputs.lists.workbook import workbook_rows
from swarms.inputs.targets import Pick, Skipped, TargetList, check_count

MAX_LIST_BYTES = 100 * 1024**2
TABLES = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm")
RECORDS = (".jsonl", ".ndjson", ".json")
OTHER_DOCUMENTS = (".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".doc", ".docx", ".rtf", ".zip")
CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # around a list copied from a chat
SAVE_AS = "Save it as XLSX, CSV UTF-8, TSV, JSONL or plain text."


def read_file(path: Path, pick: Pick) -> TargetList:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_LIST_BYTES + 1)
        found = read_bytes(data, path.suffix.lower(), pick)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    except Refusal as refusal:
        raise Refusal(f"{path.name}: {refusal}") from refusal
    return replace(found, question=found.question and f"{path.name}: {found.question}")


def read_bytes(data: bytes, suffix: str, pick: Pick) -> TargetList:
    if len(data) > MAX_LIST_BYTES:
        raise Refusal(f"It is larger than {MAX_LIST_BYTES >> 20} MB. Split it, or leave out some columns.")
    if suffix in OTHER_DOCUMENTS:
        raise Refusal(f"Targets cannot be listed in a {suffix} file. {SAVE_AS}")
    if suffix in WORKBOOKS:
        return read_sheets(workbook_rows(data), pick)
    return read_text(text_of(data), pick, suffix)


def read_text(text: str, pick: Pick, suffix: str = "") -> TargetList:
    text = CODE_FENCE.sub("", unix_lines(text))
    found = TargetList()
    if suffix in RECORDS:
        keys, rows = record_rows(text, suffix == ".json")
        found = fill(TargetList(picked=Pick(pick.column)), keys, rows) if rows else found
    elif suffix in TABLES or pick.column or pick.header_row is not None or has_tabs_between_cells(text):
        rows = delimited_rows(text, pick)
        found = table_targets(rows, pick) if rows else found
    else:
        rows = list(filled_rows((number, [line]) for number, line in enumerate(text.split("\n"), 1)))
        found.targets = [named_target(row.number, row.cells[0], {}) for row in rows]
    check_count(len(found.targets))
    return found


def has_tabs_between_cells(text: str) -> bool:
    """As cells copied from a spreadsheet have."""
    lines = [line.strip() for line in text[:20_000].split("\n") if line.strip()]
    return sum("\t" in line for line in lines) > len(lines) / 2


def read_sheets(sheets: dict[str, list[Row]], pick: Pick) -> TargetList:
    if not sheets:
        return TargetList()
    fitting = fitting_sheets(sheets, pick)
    if len(fitting) != 1:
        cause = f"No sheet with rows is called “{pick.sheet}”" if pick.sheet else "It has several sheets"
        return TargetList(question=f"{cause}. Choose one (--sheet) of: {', '.join(sheets)}.", sheets=list(sheets))
    found = table_targets(sheets[fitting[0]], replace(pick, sheet=fitting[0]))
    found.sheets = list(sheets)
    found.skipped += [Skipped(f"Sheet {name}", "another sheet was read") for name in sheets if name not in fitting]
    return found


def fitting_sheets(sheets: dict[str, list[Row]], pick: Pick) -> list[str]:
    if pick.sheet:
        return [name for name in sheets if plain(name) == plain(pick.sheet)]
    if pick.column:
        return [name for name, rows in sheets.items() if has_column(rows, pick)] or list(sheets)
    # Beside a table, a few lines in one column are notes.
    return [name for name, rows in sheets.items() if len(rows) > 5 or len(rows[0].cells) > 1] or list(sheets)


def has_column(rows: list[Row], pick: Pick) -> bool:
    index = header_index(rows, pick)
    return index is not None and plain(pick.column) in map(plain, rows[index].filled)
