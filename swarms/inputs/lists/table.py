"""From a table's rows to targets: one column names them, and the other cells go along."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, zip_longest

from agents.errors import Refusal
from swarms.findings.values import Target
from swarms.inputs.lists.headings import header_index, plain, reads_as_data, shape
from swarms.inputs.lists.rows import TOP, Row, check_cells
from swarms.inputs.targets import MAX_TARGET_CHARS, Pick, Skipped, TargetList

LIKELY_HEADINGS = ("file ?(name|path)?", "company ?(name)?", "name", "path", "url", "website", "domain")  # best first
TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")


def table_targets(rows: Sequence[Row], pick: Pick) -> TargetList:
    found = TargetList(top_rows=[(row.number, str(row)) for row in rows[:TOP]], picked=pick)
    index = header_index(rows, pick)
    if index is not None:
        header = rows[index]
        found.skipped = [Skipped(f"Row {row.number}: {row}", "above the headings") for row in rows[:index]]
        found.picked = Pick(pick.column, pick.sheet, header.number)
        found.question = too_wide(rows[index + 1 :], len(header.cells))
        return found if found.question else fill(found, header.cells, rows[index + 1 :])
    if pick.header_row == 0 or (pick.header_row is None and reads_as_data(rows)):
        found.picked = Pick(pick.column, pick.sheet, 0)
        return fill(found, [], rows)
    if pick.header_row:
        found.question = f"Row {pick.header_row} is empty or too far down to hold the headings. Choose another."
    else:
        missing = f"No heading reads “{pick.column}”. " if pick.column else ""
        found.question = (
            f"{missing}Row {rows[0].number}, “{rows[0]}”, could be headings or the first target. "
            f"Choose the heading row (--header-row {rows[0].number}), or say that there is none (--header-row 0)."
        )
    return found


def too_wide(rows: Sequence[Row], width: int) -> str:
    for row in rows:
        if any(row.cells[width:]):
            return (
                f"Row {row.number}, “{row}”, has more cells than there are headings. "
                "Put quotes around a value that holds the separator, or add the missing heading."
            )
    return ""


def fill(found: TargetList, headings: Sequence[str], rows: Sequence[Row]) -> TargetList:
    check_cells(len(rows) * max([len(headings), *(len(row.cells) for row in rows)]))  # short rows are filled up
    names = column_names(headings, rows)
    found.columns = list(names.values())
    try:
        chosen = named_column(names, found.picked.column) if found.picked.column else likely_column(names, rows)
    except Refusal as refusal:
        found.question = str(refusal)
        return found
    found.picked = Pick(names[chosen], found.picked.sheet, found.picked.header_row)
    others = [(index, name) for index, name in names.items() if index != chosen]
    width = max(names) + 1
    for row in rows:
        cells = row.cells + [""] * (width - len(row.cells))
        name = cells[chosen]
        if not name or SPREADSHEET_ERROR.fullmatch(name):
            why = f"nothing in “{names[chosen]}”"
        elif others and row.cells == headings:
            why = "the headings again"
        elif others and row is rows[-1] and is_total(row):
            why = "a total"
        else:
            found.targets.append(named_target(row.number, name, {key: cells[index] for index, key in others}))
            continue
        found.skipped.append(Skipped(f"Row {row.number}: {row}", why))
    return found


def is_total(row: Row) -> bool:
    label, *figures = row.filled
    return bool(TOTAL.fullmatch(label)) and not any(character.isalpha() for character in "".join(figures))


def named_target(number: int, name: str, cells: dict[str, str]) -> Target:
    if len(name) > MAX_TARGET_CHARS:
        raise Refusal(f"Row {number} is over {MAX_TARGET_CHARS:,} characters long. Give long texts as files.")
    if ROUNDED_ID.fullmatch(name):
        raise Refusal(f"Row {number} reads {name}: a spreadsheet rounded a long number. Save that column as text.")
    return Target(" ".join(name.splitlines()), cells=cells)


def column_names(headings: Sequence[str], rows: Sequence[Row]) -> dict[int, str]:
    """A distinct name for each column that has a heading or a value."""
    indexes: dict[str, int] = {}
    for index, (heading, *cells) in enumerate(zip_longest(headings, *(row.cells for row in rows), fillvalue="")):
        if heading or any(cells):
            wanted = " ".join(heading.split()) or f"column {index + 1}"
            indexes[next(name for name in numbered(wanted) if name not in indexes)] = index
    return {index: name for name, index in indexes.items()}


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def likely_column(names: dict[int, str], rows: Sequence[Row]) -> int:
    """The column that looks most like names of things. Its place counts only where the headings say nothing."""

    def rank(index: int) -> tuple[bool, ...]:
        heading = plain(names[index])
        shapes = {shape(cell) for row in rows[:TOP] for cell in row.cells[index : index + 1] if cell}
        likely = [bool(re.fullmatch(pattern, heading)) for pattern in LIKELY_HEADINGS]
        return heading == "target", any(likely), bool(shapes - {"number"}), *likely

    return max(names, key=rank)


def named_column(names: dict[int, str], wanted: str) -> int:
    for spellings in (names, {index: plain(name) for index, name in names.items()}, {i: str(i + 1) for i in names}):
        for index, spelling in spellings.items():
            if spelling in (wanted, plain(wanted)):
                return index
    raise Refusal(f"No column is called “{wanted}”. Choose one (--column) of: {', '.join(list(names.values())[:50])}.")
