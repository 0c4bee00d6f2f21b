"""Rows of text: what every format is read into."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agents.errors import Refusal
from swarms.inputs.targets import check_count

MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
TOP = 20  # the headings are among this many rows
BLANK = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\ufeff\u200b\u200e\u200f"


class Row(NamedTuple):
    number: int  # from 1, as an editor or spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def __str__(self) -> str:
        text = " | ".join(self.filled)
        return text if len(text) <= 60 else text[:59] + "…"


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Refusal(f"It has more than {MAX_CELLS:,} cells. Copy the rows and columns you need to a new file.")


def filled_rows(rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Row]:
    kept = cell_count = 0
    for number, raw in rows:
        cell_count += len(raw)
        check_cells(cell_count)
        cells = [cell.strip(BLANK) for cell in raw]
        if any(cells[MAX_COLUMNS:]):
            raise Refusal(f"Row {number} has more than {MAX_COLUMNS:,} columns. Put each target on a row of its own.")
        if any(cells):
            kept += 1
            check_count(kept - TOP)
            yield Row(number, cells[:MAX_COLUMNS])
